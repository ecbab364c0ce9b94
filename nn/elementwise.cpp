#include "nn/check.h"
#include "nn/ops.h"

namespace wattsplit {
namespace {

using Function = Elementwise::Function;

void require_one_shape(const char* op, const Tensor& a, const Tensor& b) {
  require(a.shape() == b.shape(), "{}: the shapes {} and {} differ", op, a.shape().text(), b.shape().text());
}

/// alpha · a + beta · b, where b may be absent.
Tensor combine(Tape& tape, float alpha, const Tensor& a, float beta, const Tensor& b) {
  Tensor y = tape.result(a.shape(), {a, b});
  tape.run(Elementwise{.a = a.view(), .b = b.view(), .out = {y.view()}, .alpha = alpha, .beta = beta});
  tape.on_backward(y, [=, &tape](const View& dy) {
    if (const Output da = tape.gradient(a)) tape.run(Elementwise{.a = dy, .out = da, .alpha = alpha});
    if (const Output db = tape.gradient(b)) tape.run(Elementwise{.a = dy, .out = db, .alpha = beta});
  });
  return y;
}

}  // namespace

Tensor add(Tape& tape, const Tensor& a, const Tensor& b) {
  require_one_shape("add", a, b);
  return combine(tape, 1, a, 1, b);
}

Tensor subtract(Tape& tape, const Tensor& a, const Tensor& b) {
  require_one_shape("subtract", a, b);
  return combine(tape, 1, a, -1, b);
}

Tensor scale(Tape& tape, const Tensor& x, float factor) { return combine(tape, factor, x, 0, {}); }

Tensor multiply(Tape& tape, const Tensor& a, const Tensor& b) {
  require_one_shape("multiply", a, b);
  Tensor y = tape.result(a.shape(), {a, b});
  tape.run(Elementwise{Function::multiply, a.view(), b.view(), {y.view()}});
  tape.on_backward(y, [=, &tape](const View& dy) {
    if (const Output da = tape.gradient(a)) tape.run(Elementwise{Function::multiply, dy, b.view(), da});
    if (const Output db = tape.gradient(b)) tape.run(Elementwise{Function::multiply, dy, a.view(), db});
  });
  return y;
}

Tensor activate(Tape& tape, const Tensor& x, Activation activation) {
  if (activation == Activation::none) return x;
  Tensor y = tape.result(x.shape(), {x});
  tape.run(Elementwise{.function = Function::activate, .a = x.view(), .out = {y.view()}, .activation = activation});
  tape.on_backward(y, [=, &tape](const View& dy) {
    tape.run(Elementwise{
        .function = Function::slope, .a = dy, .b = y.view(), .out = tape.gradient(x), .activation = activation});
  });
  return y;
}

Tensor stop_gradient(Tape& tape, const Tensor& x) {
  Tensor y = tape.result(x.shape());
  tape.run(Elementwise{.a = x.view(), .out = {y.view()}});
  return y;
}

void undo_activation(Tape& tape, Activation activation, const Tensor& y, const View& dy) {
  if (activation == Activation::none) return;
  tape.run(Elementwise{.function = Function::slope, .a = dy, .b = y.view(), .out = {dy}, .activation = activation});
}

}  // namespace wattsplit
