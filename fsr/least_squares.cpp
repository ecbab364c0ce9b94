#include "fsr/least_squares.h"

#include <Eigen/Eigenvalues>
#include <cmath>
#include <numbers>

namespace wattsplit::fsr {
namespace {

// No wave comes out larger than 1 / sqrt(this) = 32 standard deviations of the readings.
constexpr double kLeastVariance = 1e-3;

}  // namespace

std::complex<double> turn(std::size_t position, std::size_t period) {
  return std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(position % period) / static_cast<double>(period));
}

void solve_least_squares(std::span<const double> covariance, std::span<double> coefficients) {
  const Eigen::Index size = std::ssize(coefficients);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> mixes(Eigen::MatrixXd::Map(covariance.data(), size, size));
  Eigen::Map<Eigen::VectorXd> result(coefficients.data(), size);
  const Eigen::VectorXd with_readings = result;
  result.setZero();
  for (Eigen::Index i = 0; i < size; ++i) {
    const auto mix = mixes.eigenvectors().col(i);
    const double variance = mixes.eigenvalues()[i];
    if (variance > kLeastVariance) result += mix * (mix.dot(with_readings) / variance);
  }
}

}  // namespace wattsplit::fsr
