#include "kernels/elementwise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/elementwise.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

HWY_INLINE Vector times_slope(Activation activation, Vector dy, Vector y) {
  switch (activation) {
    case Activation::relu:
      return hn::IfThenElseZero(y > splat(0), dy);
    case Activation::sigmoid:
      return dy * hn::NegMulAdd(y, y, y);
    case Activation::tanh:
      return dy * hn::NegMulAdd(y, y, splat(1));
    case Activation::softplus:
      return hn::Neg(dy) * hn::Expm1(kFloats, hn::Max(splat(-30), hn::Neg(y)));
    default:
      return dy;
  }
}

template <class Function>
void map(Workers& workers, const Elementwise& op, const Function& function) {
  const bool contiguous = op.a.contiguous() && op.b.contiguous() && op.out.contiguous();
  for_each_run(workers, op.out, contiguous, [&](int row, int first, int size) {
    const float* a = op.a ? &op.a.at(row, first) : nullptr;
    const float* b = op.b ? &op.b.at(row, first) : nullptr;
    float* out = &op.out.at(row, first);
    const Write write = op.out.write;
    for_each_vector(size, [&](int i, int count) {
      put(function(a != nullptr ? load(a + i, count) : splat(0), b != nullptr ? load(b + i, count) : splat(0)), write,
          out + i, count);
    });
  });
}

/// Joining or splitting channels copies short rows, which go faster several at a time.
void copy_slice(Workers& workers, const View& from, const Output& to) {
  const int threads = workers.threads_for(to.size() / 2), piece = ceil_div(to.rows, threads);
  workers.for_each(ceil_div(to.rows, piece), threads, [&](int task, Scratch&) {
    const int top = task * piece, rows = std::min(piece, to.rows - top);
    put_rows(from.row_range(top, rows), {to.row_range(top, rows), to.write});
  });
}

void elementwise(Workers& workers, const Elementwise& op) {
  switch (op.function) {
    case Elementwise::Function::linear:
      if (op.a && !op.b && op.alpha == 1 && !(op.a.contiguous() && op.out.contiguous()))
        return copy_slice(workers, op.a, op.out);
      return map(workers, op, [&](Vector a, Vector b) { return hn::MulAdd(splat(op.alpha), a, splat(op.beta) * b); });
    case Elementwise::Function::multiply:
      return map(workers, op, [&](Vector a, Vector b) { return a * b; });
    case Elementwise::Function::activate:
      return map(workers, op, [&](Vector a, Vector /*b*/) { return activate(op.activation, a); });
    case Elementwise::Function::slope:
      return map(workers, op, [&](Vector a, Vector b) { return times_slope(op.activation, a, b); });
  }
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wattsplit::cpu {
WATTSPLIT_DISPATCH(Elementwise, elementwise)
}  // namespace wattsplit::cpu
#endif
