// The last pass of batch norm, which a product also applies to its own results.

#if defined(WATTSPLIT_CPU_BATCH_NORM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WATTSPLIT_CPU_BATCH_NORM_INL_H
#undef WATTSPLIT_CPU_BATCH_NORM_INL_H
#else
#define WATTSPLIT_CPU_BATCH_NORM_INL_H
#endif

#include "kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

/// Writes a rectangle of y, once the statistics are settled.
inline void normalise(const BatchNorm op, int top, int rows, int left, int columns) {
  for_each_strip(top, rows, columns, [&](int first, int end, int column, int count) {
    const int j = left + column;
    const Vector mean = load(op.mean + j, count);
    const Vector gain = load(op.scale + j, count) * load(op.inverse_deviation + j, count);
    const Vector shift = load(op.shift + j, count);
    for (int i = first; i < end; ++i) {
      Vector y = hn::MulAdd(load(&op.x.at(i, j), count) - mean, gain, shift);
      if (op.residual) y = y + load(&op.residual.at(i, j), count);
      store(op.relu ? relu(y) : y, &op.y.at(i, j), count);
    }
  });
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
