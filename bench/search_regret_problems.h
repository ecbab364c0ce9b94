#pragma once

// The three functions on which searches are compared.

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "bayesopt/space.h"
#include "support/random.h"

namespace wattsplit::bayesopt {

struct Problem {
  std::string name;
  Space space;
  double (*regret)(const Point&);  ///< The function less its minimum.
  double noise = 0;                ///< The standard deviation of what is added to make a score.

  /// Every search meets the same noise in the same trial of the same seed.
  double score(const Point& point, uint64_t seed, uint64_t trial) const {
    return regret(point) + noise * Random(~seed, trial).normal();
  }
};

inline double square(double x) { return x * x; }

inline double branin(const Point& x) {
  constexpr double kPi = std::numbers::pi;
  return square(x[1] - 5.1 * square(x[0] / (2 * kPi)) + 5 * x[0] / kPi - 6) +
         10 * (1 - 1 / (8 * kPi)) * (std::cos(x[0]) + 1);
}

inline double hartmann6(const Point& x) {
  struct Well {
    double depth;
    std::array<double, 6> steepness, centre;
  };
  constexpr std::array<Well, 4> kWells{{
      {1.0, {10, 3, 17, 3.5, 1.7, 8}, {0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886}},
      {1.2, {0.05, 10, 17, 0.1, 8, 14}, {0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991}},
      {3.0, {3, 3.5, 1.7, 10, 17, 8}, {0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650}},
      {3.2, {17, 8, 0.05, 10, 0.1, 14}, {0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381}},
  }};
  double regret = 3.32236801141551;
  for (const Well& well : kWells) {
    double distance = 0;
    for (int j = 0; j < 6; ++j) distance += well.steepness[j] * square(x[j] - well.centre[j]);
    regret -= well.depth * std::exp(-distance);
  }
  return regret;
}

/// A made-up validation loss over a network's settings. Some matter much and some hardly, a wider layer wants more
/// dropout, and a wide layer diverges at the highest rate.
inline double stepped_loss(const Point& x) {
  constexpr std::array<double, 3> kRateLoss{0.1, 0, 0.3};
  const double width = (x[2] - 104) / 80;
  const double divergence = x[7] == 2 && x[2] >= 112 ? 10 : 0;
  return 0.6 * square((x[0] - 14) / 8) + 0.2 * square((x[1] - 5) / 4) + square(width) + 0.3 * square((x[3] - 80) / 80) +
         1.5 * square((x[4] - 0.15) / 0.45 - width / 2) + 0.5 * square((x[5] - 0.2) / 0.45) +
         0.05 * square((x[6] - 0.25) / 0.45) + kRateLoss[static_cast<int>(x[7])] + divergence;
}

inline Space unit_cube(int dimensions) {
  std::vector<Dimension> sides;
  sides.reserve(dimensions);
  for (int j = 0; j < dimensions; ++j) sides.push_back(Dimension::continuous(fmt::format("x{}", j), 0, 1));
  return Space(sides);
}

inline std::vector<Problem> problems() {
  const Space network({
      Dimension::stepped("filters", 8, 16, 1),
      Dimension::stepped("kernel", 3, 7, 2),
      Dimension::stepped("hidden1", 48, 128, 8),
      Dimension::stepped("hidden2", 48, 128, 8),
      Dimension::stepped("dropout1", 0.05, 0.5, 0.05),
      Dimension::stepped("dropout2", 0.05, 0.5, 0.05),
      Dimension::stepped("dropout3", 0.05, 0.5, 0.05),
      Dimension::ordered_choice("rate", {0.0005, 0.001, 0.005}),
  });
  return {
      {"Branin", Space({Dimension::continuous("x0", -5, 10), Dimension::continuous("x1", 0, 15)}), branin},
      {"Hartmann-6", unit_cube(6), hartmann6},
      {"Noisy stepped", network, stepped_loss, 0.03},
  };
}

}  // namespace wattsplit::bayesopt
