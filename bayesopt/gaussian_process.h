#pragma once

// Gaussian process regression with a zero prior mean and a Matérn 5/2 kernel:
//
//   k(a, b) = signal (1 + √5 r + 5 r² / 3) exp(-√5 r),   r² = Σ_j gap_j(a, b)² / length_j²
//
// gap_j is a_j - b_j along an ordered dimension. Along an unordered one it is 0 if a_j = b_j, and otherwise 1.
// Shapes: n observations in d dimensions.

#include <Eigen/Core>
#include <vector>

#include "bayesopt/minimise.h"

namespace wattsplit::bayesopt {

struct Samples {
  Eigen::MatrixXd inputs;        ///< [n, d]
  Eigen::VectorXd targets;       ///< [n]
  std::vector<bool> is_ordered;  ///< [d]
};

struct Hyperparameters {
  Eigen::VectorXd lengths;  ///< [d] How far one must go along each dimension for the function to change.
  double signal = 1;        ///< The function's prior variance.
  double noise = 0;         ///< The variance of an observation's error.

  /// [d + 2] The logarithms of lengths, signal and noise: the coordinates in which they are fitted.
  static Hyperparameters from_logarithms(const Eigen::VectorXd& logarithms);
};

/// What the process believes of the function at one place, noise left out.
struct Belief {
  double mean = 0;
  double variance = 0;
};

struct BeliefWithGradients : Belief {
  Eigen::VectorXd mean_gradient, variance_gradient;  ///< [d] Zero along unordered dimensions.
};

class GaussianProcess {
 public:
  /// Factorises K = [k(x_a, x_b)] + noise I, in O(n³).
  GaussianProcess(Samples samples, Hyperparameters hyperparameters);

  /// mean = kᵀ K⁻¹ y and variance = k(x, x) - kᵀ K⁻¹ k, where k = [k(x, x_a)]. O(n²).
  Belief predict(const Eigen::VectorXd& place) const;
  BeliefWithGradients predict_with_gradients(const Eigen::VectorXd& place) const;

  /// log p(y) = -½ yᵀ K⁻¹ y - ½ log |K| - (n / 2) log 2π, and its gradient in the logarithms of the hyperparameters.
  /// The value is not finite if K is singular.
  Slope log_likelihood() const;

  /// Adds a value that is known without noise, in O(n²).
  void assume(const Eigen::VectorXd& place, double value);

  const Samples& samples() const { return samples_; }

 private:
  Eigen::ArrayXd distances(const Eigen::VectorXd& place, Eigen::Index rows) const;
  Eigen::VectorXd whiten(const Eigen::VectorXd& vector) const;
  Eigen::VectorXd finish_solve(const Eigen::VectorXd& whitened) const;
  void solve_for_targets();
  Belief belief_from(const Eigen::VectorXd& whitened) const;

  Samples samples_;
  Hyperparameters hyperparameters_;
  Eigen::MatrixXd factor_;            // [n, n] L, lower triangular, with L Lᵀ = K
  Eigen::VectorXd whitened_targets_;  // [n] L⁻¹ y
  Eigen::VectorXd weights_;           // [n] K⁻¹ y
};

}  // namespace wattsplit::bayesopt
