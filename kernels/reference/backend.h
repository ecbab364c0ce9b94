#pragma once

// The reference back end: each kernel's equations as plain loops in double precision, with no thought for speed.

#include <cmath>

#include "kernels/activation.h"

namespace wattsplit::reference {

template <class Op>
void run(const Op& op);

inline double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

inline double activate(Activation activation, double x) {
  switch (activation) {
    case Activation::relu:
      return x < 0 ? 0 : x;
    case Activation::sigmoid:
      return sigmoid(x);
    case Activation::tanh:
      return std::tanh(x);
    case Activation::softplus:
      return (x < 0 ? 0 : x) + std::log1p(std::exp(-std::abs(x)));
    default:
      return x;
  }
}

}  // namespace wattsplit::reference
