#pragma once

#include "kernels/activation.h"
#include "kernels/precision.h"
#include "kernels/view.h"

namespace wattsplit {

/// A matrix whose rows are windows over a batch of series, read in place. With it a convolution, its gradients and a
/// dense layer are all one matrix product.
///
/// The source is [batch × in_steps, channels]. Row (b, t), column (tap, c) of the matrix is source[b, p, c], where
///
///     p = (t · stride + tap · dilation + offset) / spacing
///
/// or zero if p is fractional or outside the series. Only the gradient of a strided convolution has spacing > 1.
struct Windows {
  const float* data = nullptr;
  int64_t row_stride = 0;
  int64_t group_stride = 0;  ///< From one group's source to the next; 0 if all groups share one.
  int batch = 1;
  int in_steps = 0;
  int out_steps = 0;
  int channels = 0;
  int taps = 1;
  int stride = 1;
  int dilation = 1;
  int offset = 0;
  int spacing = 1;

  /// A plain matrix: windows of one tap.
  static Windows of(const View& view, int64_t group_stride = 0) {
    return {view.data, view.stride, group_stride, 1, view.rows, view.rows, view.columns};
  }

  /// `blocks` matrices that lie one below the other in `view`, set side by side instead.
  static Windows side_by_side(const View& view, int blocks, int64_t group_stride = 0) {
    Windows windows = of(view, group_stride);
    windows.out_steps = windows.dilation = view.rows / blocks;
    windows.taps = blocks;
    return windows;
  }

  WATTSPLIT_PORTABLE int rows() const { return batch * out_steps; }
  WATTSPLIT_PORTABLE int columns() const { return taps * channels; }
  bool plain() const { return taps == 1 && stride == 1 && offset == 0 && spacing == 1 && in_steps == out_steps; }

  /// The channels of one tap, or null where they are zero.
  WATTSPLIT_PORTABLE const float* find(int group, int sequence, int step, int tap) const {
    int position = step * stride + tap * dilation + offset;
    if (spacing != 1) {
      if (position % spacing != 0) return nullptr;
      position /= spacing;
    }
    if (position < 0 || position >= in_steps) return nullptr;
    return data + group * group_stride + (sequence * in_steps + position) * row_stride;
  }
};

/// Which operand of a product is transposed: none going forward, B for an input's gradient, A for a weight's.
enum class Transpose { none, b, a };

/// For each group g:   C[g] = activation(op(A[g]) · op(B[g]) + bias[g]).   An activation needs Write::overwrite.
struct Matmul {
  Transpose transpose = Transpose::none;
  Windows a;
  Windows b;
  Output c;  ///< [m, n] of the first group
  int64_t c_group_stride = 0;
  int groups = 1;
  const float* bias = nullptr;  ///< [groups, n]; optional
  Activation activation = Activation::none;
  Output column_sums;     ///< [groups, n], optional, with Transpose::a: B summed over its rows, a bias's gradient.
  bool deferred = false;  ///< Only the optimiser reads the result, so later kernels may run beside this one.
  bool fixed_b = false;   ///< B is the same at every run, so a back end may keep a copy in a layout of its own.
  bool training = false;  ///< The order of a sum may depend on the number of rows, which prediction forbids.
  Precision precision = Precision::float32;

  WATTSPLIT_PORTABLE int depth() const { return transpose == Transpose::a ? a.rows() : a.columns(); }
};

}  // namespace wattsplit
