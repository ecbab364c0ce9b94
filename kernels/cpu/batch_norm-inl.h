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

/// Calls body(row, offset in the row, column, count) on each vector of some rows. If the views involved are all
/// `contiguous`, they count as one long row, so vectors are full and aligned however many the columns are.
template <class Body>
HWY_INLINE void sweep(int top, int rows, int columns, bool contiguous, const Body& body) {
  const int step = kLanes % columns;
  for (int i = top; i < top + (contiguous ? 1 : rows); ++i) {
    int column = 0;
    for_each_vector(contiguous ? rows * columns : columns, [&](int offset, int count) {
      body(i, offset, column, count);
      column += column + step < columns ? step : step - columns;
    });
  }
}

/// Fills `columns` + kLanes floats with value(column), round and round, so that `sweep` can load from any column on.
template <class Value>
const float* per_column(float* buffer, int columns, const Value& value) {
  for (int j = 0; j < columns; ++j) buffer[j] = value(j);
  for (int j = columns; j < columns + kLanes; ++j) buffer[j] = buffer[j - columns];
  return buffer;
}

/// y = relu((x - mean) · gain + shift + residual), once the statistics are settled.
struct Normaliser {
  BatchNorm op;
  float* mean;
  float* gain;
  float* shift;

  static int size(const BatchNorm& op) { return 3 * round_up(op.x.columns + kLanes, 16); }

  Normaliser(const BatchNorm& norm, float* memory)
      : op(norm), mean(memory), gain(mean + size(op) / 3), shift(gain + size(op) / 3) {}

  void work_out() const {
    per_column(mean, op.x.columns, [&](int j) { return op.mean[j]; });
    per_column(gain, op.x.columns, [&](int j) { return op.scale[j] * op.inverse_deviation[j]; });
    per_column(shift, op.x.columns, [&](int j) { return op.shift[j]; });
  }
};

/// Writes a rectangle of y.
inline void normalise(const Normaliser norm, int top, int rows, int left, int columns) {
  const BatchNorm& op = norm.op;
  const bool contiguous = columns == op.x.columns && op.x.contiguous() && op.y.contiguous() && op.residual.contiguous();
  sweep(top, rows, columns, contiguous, [&](int i, int offset, int column, int count) {
    const int at = left + offset, j = left + column;
    Vector y =
        hn::MulAdd(load(&op.x.at(i, at), count) - load(norm.mean + j), load(norm.gain + j), load(norm.shift + j));
    if (op.residual) y = y + load(&op.residual.at(i, at), count);
    store(op.relu ? relu(y) : y, &op.y.at(i, at), count);
  });
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
