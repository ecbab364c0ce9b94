#include "bayesopt/gaussian_process.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace wattsplit::bayesopt {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The kernel at distances s = √5 r.
VectorXd matern(const ArrayXd& s, double signal) { return signal * (1 + s + s.square() / 3) * (-s).exp(); }

/// -2 dk/d(r²) at s = √5 r. The chain rule takes every derivative of the kernel through it.
ArrayXd matern_decline(const ArrayXd& s, double signal) { return signal * 5 / 3 * (1 + s) * (-s).exp(); }

/// Calls `use` with gap_j² from `value` to each of the first `rows` inputs, as a lazy array: this is the inner loop.
template <class Use>
void with_squared_gaps(const Samples& samples, Index j, double value, Index rows, const Use& use) {
  const auto column = samples.inputs.col(j).head(rows).array();
  if (samples.is_ordered[j]) {
    use((column - value).square());
  } else {
    use((column != value).template cast<double>());
  }
}

/// (L Lᵀ)⁻¹, upper triangle only. Working through L⁻¹ column by column skips its zeros, which a general solve would
/// not.
MatrixXd inverse_from_factor(const MatrixXd& factor) {
  const Index n = factor.rows();
  MatrixXd inverse_factor = MatrixXd::Identity(n, n);
  MatrixXd inverse(n, n);
  for (Index b = 0; b < n; ++b) {
    const VectorXd column =
        factor.bottomRightCorner(n - b, n - b).triangularView<Eigen::Lower>().solve(VectorXd::Unit(n - b, 0));
    inverse_factor.col(b).tail(n - b) = column;
    inverse.col(b).head(b + 1) = inverse_factor.bottomLeftCorner(n - b, b + 1).transpose().lazyProduct(column);
  }
  return inverse;
}

}  // namespace

Hyperparameters Hyperparameters::from_logarithms(const VectorXd& logarithms) {
  const Index d = logarithms.size() - 2;
  return {logarithms.head(d).array().exp(), std::exp(logarithms[d]), std::exp(logarithms[d + 1])};
}

GaussianProcess::GaussianProcess(Samples samples, Hyperparameters hyperparameters)
    : samples_(std::move(samples)), hyperparameters_(std::move(hyperparameters)) {
  const Index n = samples_.inputs.rows();
  MatrixXd covariance = MatrixXd::Zero(n, n);  // its upper triangle is enough
  for (Index b = 0; b < n; ++b) {
    covariance.col(b).head(b + 1) = matern(distances(samples_.inputs.row(b), b + 1), hyperparameters_.signal);
  }
  covariance.diagonal().array() += hyperparameters_.noise;

  const Eigen::LLT<MatrixXd> cholesky(covariance.transpose());
  factor_ = cholesky.matrixL();
  if (cholesky.info() != Eigen::Success) factor_.setConstant(std::numeric_limits<double>::quiet_NaN());
  solve_for_targets();
}

/// [rows] √5 r from `place` to each of the first `rows` inputs.
ArrayXd GaussianProcess::distances(const VectorXd& place, Index rows) const {
  ArrayXd sum = ArrayXd::Zero(rows);
  for (Index j = 0; j < place.size(); ++j) {
    const double weight = 5 / (hyperparameters_.lengths[j] * hyperparameters_.lengths[j]);
    with_squared_gaps(samples_, j, place[j], rows, [&](const auto& gaps) { sum += weight * gaps; });
  }
  return sum.sqrt();
}

/// L⁻¹ v. For two whitened vectors, aᵀ K⁻¹ b is a plain dot product.
VectorXd GaussianProcess::whiten(const VectorXd& vector) const {
  return factor_.triangularView<Eigen::Lower>().solve(vector);
}

/// K⁻¹ v from L⁻¹ v.
VectorXd GaussianProcess::finish_solve(const VectorXd& whitened) const {
  return factor_.transpose().triangularView<Eigen::Upper>().solve(whitened);
}

void GaussianProcess::solve_for_targets() {
  whitened_targets_ = whiten(samples_.targets);
  weights_ = finish_solve(whitened_targets_);
}

Belief GaussianProcess::belief_from(const VectorXd& whitened) const {
  return {whitened.dot(whitened_targets_), std::max(hyperparameters_.signal - whitened.squaredNorm(), 0.0)};
}

Belief GaussianProcess::predict(const VectorXd& place) const {
  return belief_from(whiten(matern(distances(place, factor_.rows()), hyperparameters_.signal)));
}

BeliefWithGradients GaussianProcess::predict_with_gradients(const VectorXd& place) const {
  const ArrayXd s = distances(place, factor_.rows());
  const VectorXd whitened = whiten(matern(s, hyperparameters_.signal));
  const VectorXd solved = finish_solve(whitened);  // K⁻¹ k
  const ArrayXd decline = matern_decline(s, hyperparameters_.signal);

  BeliefWithGradients belief{belief_from(whitened), VectorXd::Zero(place.size()), VectorXd::Zero(place.size())};
  for (Index j = 0; j < place.size(); ++j) {
    if (!samples_.is_ordered[j]) continue;
    const double length = hyperparameters_.lengths[j];
    const VectorXd change = decline * (samples_.inputs.col(j).array() - place[j]) / (length * length);  // dk/dx_j
    belief.mean_gradient[j] = change.dot(weights_);
    belief.variance_gradient[j] = -2 * change.dot(solved);
  }
  return belief;
}

Slope GaussianProcess::log_likelihood() const {
  const Index n = samples_.inputs.rows();
  const Index d = samples_.inputs.cols();
  Slope result{-whitened_targets_.squaredNorm() / 2 - factor_.diagonal().array().log().sum() -
                   static_cast<double>(n) / 2 * std::log(2 * std::numbers::pi),
               VectorXd::Zero(d + 2)};

  // For any hyperparameter t, d log p / dt = ½ Σ_ab W_ab dK_ab/dt, where W = K⁻¹ y yᵀ K⁻¹ - K⁻¹.
  // dK_ab / d log length_j = decline_ab gap_j² / length_j². That is symmetric and 0 on the diagonal, so sum over a < b.
  const MatrixXd inverse = inverse_from_factor(factor_);
  for (Index b = 1; b < n; ++b) {
    const VectorXd input = samples_.inputs.row(b);
    const ArrayXd pull = (weights_[b] * weights_.head(b) - inverse.col(b).head(b)).array() *
                         matern_decline(distances(input, b), hyperparameters_.signal);
    for (Index j = 0; j < d; ++j) {
      with_squared_gaps(samples_, j, input[j], b, [&](const auto& gaps) { result.gradient[j] += (pull * gaps).sum(); });
    }
  }
  result.gradient.head(d).array() /= hyperparameters_.lengths.array().square();

  // dK / d log noise = noise I, and dK / d log signal = K - noise I, where Σ_ab W_ab K_ab = yᵀ K⁻¹ y - n.
  result.gradient[d + 1] = hyperparameters_.noise * (weights_.squaredNorm() - inverse.trace()) / 2;
  result.gradient[d] = (whitened_targets_.squaredNorm() - static_cast<double>(n)) / 2 - result.gradient[d + 1];
  return result;
}

void GaussianProcess::assume(const VectorXd& place, double value) {
  constexpr double kJitter = 1e-6;  // keeps K invertible however near the assumed places lie
  const Index n = factor_.rows();
  const VectorXd whitened = whiten(matern(distances(place, n), hyperparameters_.signal));
  const double variance = belief_from(whitened).variance + kJitter * hyperparameters_.signal;

  // One more row and column of K are one more row of L: [(L⁻¹ k)ᵀ, √variance].
  factor_.conservativeResizeLike(MatrixXd::Zero(n + 1, n + 1));
  factor_.row(n).head(n) = whitened;
  factor_(n, n) = std::sqrt(variance);
  samples_.inputs.conservativeResize(n + 1, Eigen::NoChange);
  samples_.inputs.row(n) = place;
  samples_.targets.conservativeResize(n + 1);
  samples_.targets[n] = value;
  solve_for_targets();
}

}  // namespace wattsplit::bayesopt
