#pragma once

#include <cmath>

#include "kernels/view.h"

namespace wattsplit {

/// Batch norm over the rows of each column, fused with a residual sum and a ReLU:
///
///     y = relu(scale · x̂ + shift + residual),    x̂ = (x - mean) / sqrt(variance + epsilon)
///
/// In training the statistics are the batch's own, and the running ones move towards them. Otherwise the running
/// ones are used. Every pointer is to one value a column.
struct BatchNorm {
  View x;
  View residual;  ///< optional
  View y;
  const float* scale = nullptr;
  const float* shift = nullptr;
  float* running_mean = nullptr;
  float* running_variance = nullptr;
  float* mean = nullptr;               ///< For a back end to keep what it used, for the gradient.
  float* inverse_deviation = nullptr;  ///< Likewise.
  float momentum = 0.9F;               ///< The share of a running statistic that one step keeps.
  float epsilon = 1e-3F;
  bool relu = false;
  bool training = false;
  bool fixed_weights = false;  ///< As `fixed_b` in Matmul, for the scale, the shift and the running statistics.

  /// Settles one column's statistics from Σ(x - x₀) and Σ(x - x₀)², where x₀ is the first row. The shift keeps a large
  /// mean from cancelling the variance's digits. The sums are not used outside training.
  WATTSPLIT_PORTABLE void settle(int column, float sum, float sum_of_squares) const {
    const float old_mean = running_mean[column], old_variance = running_variance[column];
    float centre = old_mean, variance = old_variance;
    if (training) {
      const auto rows = static_cast<float>(x.rows);
      variance = fmaxf(sum_of_squares / rows - (sum / rows) * (sum / rows), 0);
      centre = x.at(0, column) + sum / rows;
      running_mean[column] = old_mean + (1 - momentum) * (centre - old_mean);
      running_variance[column] = old_variance + (1 - momentum) * (variance * rows / fmaxf(rows - 1, 1) - old_variance);
    }
    mean[column] = centre;
    inverse_deviation[column] = 1 / sqrtf(variance + epsilon);
  }
};

/// With d = dy where the ReLU let y through and 0 elsewhere:
///
///     d_shift = Σ d      d_scale = Σ d x̂      d_residual = d
///     dx = scale / deviation · (d - mean(d) - x̂ mean(d x̂))        (the two means only in training)
struct BatchNormGradient {
  BatchNorm forward;
  View dy;
  Output dx;
  Output d_residual;  ///< optional
  Output d_scale;
  Output d_shift;
};

}  // namespace wattsplit
