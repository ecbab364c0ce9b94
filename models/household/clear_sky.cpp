#include "models/household/clear_sky.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace wattsplit::household {
namespace {

using Vector = std::array<double, 3>;

double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// Cramer's rule, for a symmetric matrix.
Vector solve(const std::array<Vector, 3>& m, const Vector& b) {
  const double determinant = dot(m[0], cross(m[1], m[2]));
  return {dot(b, cross(m[1], m[2])) / determinant, dot(m[0], cross(b, m[2])) / determinant,
          dot(m[0], cross(m[1], b)) / determinant};
}

/// The beam's strength times its direction. It weakens with the air that it crosses.
Vector beam_of(const SunDirection& sun) {
  const double strength = sun.up > 0 ? std::exp(static_cast<float>(-0.17 / (sun.up + 0.02))) : 0;
  return {strength * sun.east, strength * sun.north, strength * sun.up};
}

}  // namespace

// It is a regression for a high quantile, by least squares that are weighted anew in each round.
Column fit_clear_sky(std::span<const float> dip, std::span<const SunDirection> sun) {
  constexpr int kRounds = 12;
  constexpr double kQuantile = 0.95, kLowestSun = 0.15, kNear = 0.03, kRidge = 1e-3;
  std::vector<Vector> beams(sun.size());
  std::ranges::transform(sun, beams.begin(), beam_of);
  Vector roof{};
  for (int round = 0; round < kRounds; ++round) {
    std::array<Vector, 3> normal{};
    Vector moments{};
    double total = 1;
    for (std::size_t n = 0; n < beams.size(); ++n) {
      if (sun[n].up < kLowestSun) continue;
      const double residual = dip[n] - dot(roof, beams[n]);
      const double weight =
          (residual > 0 ? kQuantile : 1 - kQuantile) / std::max(std::abs(residual), round < 2 ? 1 : kNear);
      total += weight;
      for (std::size_t i = 0; i < 3; ++i) {
        moments[i] += weight * beams[n][i] * dip[n];
        for (std::size_t j = 0; j < 3; ++j) normal[i][j] += weight * beams[n][i] * beams[n][j];
      }
    }
    // Over a few days the sun keeps to one plane, which leaves the roof's tilt open.
    for (std::size_t i = 0; i < 3; ++i) normal[i][i] += kRidge * total / 10;
    roof = solve(normal, moments);
  }
  Column watts(beams.size());
  std::ranges::transform(beams, watts.begin(),
                         [&](const Vector& beam) { return static_cast<float>(std::max(0.0, dot(roof, beam))); });
  return watts;
}

}  // namespace wattsplit::household
