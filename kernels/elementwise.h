#pragma once

#include "kernels/activation.h"
#include "kernels/view.h"

namespace wattsplit {

/// One function of matching elements of `a` and `b`.
struct Elementwise {
  enum class Function {
    linear,    ///< alpha · a + beta · b, where an absent operand is zero: also a copy, a scaling or a clearing
    multiply,  ///< a · b
    activate,  ///< activation(a)
    slope,     ///< a · activation', given the activation's output b
  };

  Function function = Function::linear;
  View a;
  View b;
  Output out;
  float alpha = 1;
  float beta = 1;
  Activation activation = Activation::none;
};

}  // namespace wattsplit
