#pragma once

#include "kernels/view.h"

namespace wattsplit {

/// With p the prediction and t the target:
///
///     mse            (p - t)²                 slope 2 (p - t)
///     mae            |p - t|                  slope sign(p - t)
///     cross_entropy  log(1 + e^p) - t p       slope sigmoid(p) - t      (p is a logit, t lies in [0, 1])
enum class LossKind { mse, mae, cross_entropy };

/// The mean loss over the elements whose target is not NaN; 0 if there are none. Both views are contiguous.
struct Loss {
  LossKind kind = LossKind::mse;
  View prediction;
  View target;
  float* mean = nullptr;
  float* count = nullptr;  ///< How many elements the mean is over.
};

/// d_prediction = d_mean · slope / count, and 0 where the target is NaN.
struct LossGradient {
  Loss forward;
  const float* d_mean = nullptr;
  Output d_prediction;
};

}  // namespace wattsplit
