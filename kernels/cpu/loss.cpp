#include "kernels/loss.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/loss.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

HWY_INLINE Vector loss_value(LossKind kind, Vector p, Vector t) {
  if (kind == LossKind::mse) return (p - t) * (p - t);
  return kind == LossKind::mae ? hn::Abs(p - t) : hn::NegMulAdd(t, p, softplus(p));
}

HWY_INLINE Vector loss_slope(LossKind kind, Vector p, Vector t) {
  if (kind == LossKind::mse) return splat(2) * (p - t);
  return kind == LossKind::mae ? hn::IfThenZeroElse(p == t, hn::CopySign(splat(1), p - t)) : sigmoid(p) - t;
}

// A loss is a few microseconds of work, so one thread does it, and the order of its sum is fixed for free.
void loss(Workers& /*workers*/, const Loss& op) {
  double total = 0;
  std::size_t known_count = 0;
  for (int64_t first = 0; first < op.target.size(); first += kLongestRun) {
    Vector sum = splat(0);
    for_each_vector(std::min<int64_t>(kLongestRun, op.target.size() - first), [&](int i, int count) {
      const Vector t = load(op.target.data + first + i, count);
      const auto known = hn::AndNot(hn::IsNaN(t), hn::FirstN(kFloats, count));
      sum = sum + hn::IfThenElseZero(known, loss_value(op.kind, load(op.prediction.data + first + i, count), t));
      known_count += hn::CountTrue(kFloats, known);
    });
    total += sum_of_lanes(sum);
  }
  *op.mean = known_count > 0 ? total / known_count : 0;
  *op.count = known_count;
}

void loss_gradient(Workers& workers, const LossGradient& op) {
  const Loss& forward = op.forward;
  const float factor = *op.d_mean / *forward.count;
  for_each_run(workers, forward.target, true, [&](int /*row*/, int first, int size) {
    for_each_vector(size, [&](int i, int count) {
      const Vector t = load(forward.target.data + first + i, count);
      const Vector slope = loss_slope(forward.kind, load(forward.prediction.data + first + i, count), t);
      put(hn::IfThenZeroElse(hn::IsNaN(t), slope * splat(factor)), op.d_prediction.write,
          op.d_prediction.data + first + i, count);
    });
  });
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wattsplit::cpu {
WATTSPLIT_DISPATCH(Loss, loss)
WATTSPLIT_DISPATCH(LossGradient, loss_gradient)
}  // namespace wattsplit::cpu
#endif
