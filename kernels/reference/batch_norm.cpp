#include "kernels/batch_norm.h"

#include <algorithm>

#include "kernels/reference/backend.h"

namespace wattsplit::reference {

template <>
void run(const BatchNorm& op) {
  const int rows = op.x.rows;
  for (int j = 0; j < op.x.columns; ++j) {
    double mean = op.running_mean[j];
    double variance = op.running_variance[j];
    if (op.training) {
      mean = variance = 0;
      for (int i = 0; i < rows; ++i) mean += double{op.x.at(i, j)} / rows;
      for (int i = 0; i < rows; ++i) variance += std::pow(op.x.at(i, j) - mean, 2) / rows;
      const double unbiased = variance * rows / std::max(rows - 1, 1);
      op.running_mean[j] = op.momentum * op.running_mean[j] + (1 - op.momentum) * mean;
      op.running_variance[j] = op.momentum * op.running_variance[j] + (1 - op.momentum) * unbiased;
    }
    op.mean[j] = mean;
    op.inverse_deviation[j] = 1 / std::sqrt(variance + op.epsilon);
    for (int i = 0; i < rows; ++i) {
      double y = op.scale[j] * (op.x.at(i, j) - mean) * op.inverse_deviation[j] + op.shift[j];
      if (op.residual) y += op.residual.at(i, j);
      op.y.at(i, j) = activate(op.relu ? Activation::relu : Activation::none, y);
    }
  }
}

template <>
void run(const BatchNormGradient& op) {
  const BatchNorm& norm = op.forward;
  const int rows = norm.x.rows;
  for (int j = 0; j < norm.x.columns; ++j) {
    const auto d = [&](int i) -> double { return norm.relu && norm.y.at(i, j) <= 0 ? 0 : op.dy.at(i, j); };
    const auto x_hat = [&](int i) { return (double{norm.x.at(i, j)} - norm.mean[j]) * norm.inverse_deviation[j]; };
    double d_shift = 0;
    double d_scale = 0;
    for (int i = 0; i < rows; ++i) {
      d_shift += d(i);
      d_scale += d(i) * x_hat(i);
    }
    op.d_shift.put(0, j, d_shift);
    op.d_scale.put(0, j, d_scale);
    for (int i = 0; i < rows; ++i) {
      const double through_statistics = norm.training ? (d_shift + x_hat(i) * d_scale) / rows : 0;
      op.dx.put(i, j, norm.scale[j] * norm.inverse_deviation[j] * (d(i) - through_statistics));
      if (op.d_residual) op.d_residual.put(i, j, d(i));
    }
  }
}

}  // namespace wattsplit::reference
