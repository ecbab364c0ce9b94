// Reading a matrix of windows (kernels/matmul.h) where it lies.

#if defined(WATTSPLIT_CPU_WINDOWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WATTSPLIT_CPU_WINDOWS_INL_H
#undef WATTSPLIT_CPU_WINDOWS_INL_H
#else
#define WATTSPLIT_CPU_WINDOWS_INL_H
#endif

#include "kernels/cpu/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

/// A rectangle of a matrix.
struct Block {
  int top;
  int rows;
  int left;
  int columns;
};

/// Writes out a block of the matrix of windows, zeros included.
inline View copy_block(const Windows& source, int group, const Block& block, float* buffer) {
  const Windows windows = source;
  const View out{buffer, block.rows, block.columns, padded(block.columns)};
  const int first_tap = block.left / windows.channels;
  const int first_channel = block.left % windows.channels;
  const bool taps_adjoin = windows.spacing == 1 && windows.dilation == 1 && windows.row_stride == windows.channels;
  int sequence = block.top / windows.out_steps;
  int step = block.top % windows.out_steps;
  for (int i = 0; i < block.rows; ++i) {
    const int position = step * windows.stride + windows.offset;
    const bool in_one_piece = taps_adjoin && position >= 0 && position + windows.taps <= windows.in_steps;
    if (in_one_piece) copy(windows.find(group, sequence, step, 0) + block.left, block.columns, &out.at(i, 0));
    for (int j = 0, tap = first_tap, channel = first_channel; j < block.columns && !in_one_piece; ++tap, channel = 0) {
      const int count = std::min(windows.channels - channel, block.columns - j);
      const float* from = windows.find(group, sequence, step, tap);
      from != nullptr ? copy(from + channel, count, &out.at(i, j)) : fill(0, count, &out.at(i, j));
      j += count;
    }
    if (++step == windows.out_steps) step = 0, ++sequence;
  }
  return out;
}

/// A block of the matrix of windows: in place if that is a plain matrix, otherwise copied to `buffer`.
inline View view_block(const Windows& windows, int group, const Block& block, float* buffer) {
  if (!windows.plain()) return copy_block(windows, group, block, buffer);
  const float* corner = windows.find(group, 0, 0, 0) + block.top * windows.row_stride + block.left;
  return {const_cast<float*>(corner), block.rows, block.columns, windows.row_stride};
}

/// A part of a block that holds no padding, and so can be a product's left operand. Its place is within the block.
struct Piece {
  Left values;
  int top;
  int rows;
  int left;
  bool first;  ///< No piece of these rows came before.

  static Piece whole(const View& block) { return {{block.data, block.columns, block.stride}, 0, block.rows, 0, true}; }
};

/// From one step of a sequence on, the steps for which the same taps fall inside the series.
struct Run {
  int steps;
  int first_tap;
  int end_tap = 0;

  Run(const Windows& windows, int step) : first_tap(windows.taps) {
    int until_a_change = (windows.out_steps - step) * windows.stride;
    for (int tap = 0; tap < windows.taps; ++tap) {
      const int position = step * windows.stride + tap * windows.dilation + windows.offset;
      if (position >= windows.in_steps) continue;
      until_a_change = std::min(until_a_change, position < 0 ? -position : windows.in_steps - position);
      if (position >= 0) first_tap = std::min(first_tap, tap), end_tap = tap + 1;
    }
    steps = ceil_div(until_a_change, windows.stride);
  }
};

/// Calls body(piece) for pieces that cover all of a block but its padding. Rows of nothing but padding get an empty
/// piece. Where the pieces would be too small to pay, the block is copied to `buffer` and is one piece.
template <class Body>
void for_each_piece(const Windows& windows, int group, const Block& block, float* buffer, const Body& body) {
  if (windows.plain() || windows.spacing > 1 || windows.out_steps < kTileRows)
    return body(Piece::whole(view_block(windows, group, block, buffer)));
  const int channels = windows.channels;
  const int64_t row_stride = windows.stride * windows.row_stride, tap_stride = windows.dilation * windows.row_stride;
  for (int i = 0, rows = 0; i < block.rows; i += rows) {
    const int sequence = (block.top + i) / windows.out_steps, step = (block.top + i) % windows.out_steps;
    const Run run(windows, step);
    rows = std::min(run.steps, block.rows - i);
    const int first = std::max(block.left, run.first_tap * channels);
    const int end = std::min(block.left + block.columns, run.end_tap * channels);
    if (first >= end) body(Piece{{windows.data, 0, 0}, i, rows, 0, true});
    for (int k = first; k < end;) {
      const int channel = k % channels;
      // Taps that adjoin are one stretch. Otherwise a piece is some whole taps, or a part of one.
      const int depth = tap_stride == channels ? end - k : std::min(channels - channel, end - k);
      const int taps = depth == channels ? (end - k) / channels : 1;
      const float* corner = windows.find(group, sequence, step, k / channels) + channel;
      body(Piece{{corner, depth, row_stride, 1, taps, tap_stride}, i, rows, k - block.left, k == first});
      k += taps * depth;
    }
  }
}

/// The source's rows that these rows of windows will be the first to read; empty if the windows skip steps.
inline View newly_read(const Windows& windows, int group, int top, int rows) {
  if (windows.in_steps != windows.out_steps) return {};
  const int lead = std::clamp(windows.offset + std::max(0, (windows.taps - 1) * windows.dilation), 0, windows.in_steps);
  const int first = std::min(top + lead, windows.rows());
  return {const_cast<float*>(windows.data) + group * windows.group_stride + first * windows.row_stride,
          std::min(rows, windows.rows() - first), windows.channels, windows.row_stride};
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
