#include "kernels/elementwise.h"

#include "kernels/reference/backend.h"

namespace wattsplit::reference {
namespace {

double slope(Activation activation, double y) {
  switch (activation) {
    case Activation::relu:
      return y > 0 ? 1 : 0;
    case Activation::sigmoid:
      return y * (1 - y);
    case Activation::tanh:
      return 1 - y * y;
    case Activation::softplus:
      return 1 - std::exp(-y);
    default:
      return 1;
  }
}

double apply(const Elementwise& op, double a, double b) {
  switch (op.function) {
    case Elementwise::Function::multiply:
      return a * b;
    case Elementwise::Function::activate:
      return activate(op.activation, a);
    case Elementwise::Function::slope:
      return a * slope(op.activation, b);
    default:
      return op.alpha * a + op.beta * b;
  }
}

}  // namespace

template <>
void run(const Elementwise& op) {
  for (int i = 0; i < op.out.rows; ++i) {
    for (int j = 0; j < op.out.columns; ++j) {
      op.out.put(i, j, apply(op, op.a ? op.a.at(i, j) : 0, op.b ? op.b.at(i, j) : 0));
    }
  }
}

}  // namespace wattsplit::reference
