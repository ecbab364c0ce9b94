#pragma once

// How a product's operands get from global memory to shared memory: windows are read in place, a tile at a time.

#include "kernels/cuda/common.cuh"

namespace wattsplit::cuda {

/// Some rows or columns of a matrix. Those from `end` on are zeros.
struct Span {
  int first;
  int count;
  int end;
};

/// Starts copying a rectangle of one group's matrix of windows to `tile`. Neighbouring threads take neighbouring
/// columns, so their loads coalesce. A thread keeps its column, and so works out its tap and channel only once. A
/// tensor has at most 2³⁰ values, so 32 bits do for an offset.
template <int Run>
__device__ void start_runs(const Operand& operand, int group, const Span& rows, const Span& columns, float* tile) {
  const Windows windows = operand.windows;
  const int lanes = operand.lanes, stride = operand.stride;
  const auto [lane, place] = operand.across.divide(threadIdx.x);
  if (lane >= lanes || place * Run >= columns.count) return;
  const int column = columns.first + place * Run;
  const int end = column < columns.end ? rows.end : 0, last = rows.first + rows.count;
  const auto row_stride = static_cast<unsigned>(windows.row_stride);
  const float* source = windows.data + group * windows.group_stride;
  float* to = tile + lane * stride + place * Run;
  if (operand.plain) {
#pragma unroll 2
    for (int row = rows.first + lane; row < last; row += lanes, to += lanes * stride)
      start_copy<Run>(to, source + (row < end ? row * row_stride + column : 0), row < end);
    return;
  }
  const Divisor steps = operand.steps;
  const auto [tap, channel] = operand.channels.divide(column);
  const int shift = tap * windows.dilation + windows.offset;
#pragma unroll 2
  for (int row = rows.first + lane; row < last; row += lanes, to += lanes * stride) {
    const auto [sequence, step] = steps.divide(row);
    unsigned position = step * windows.stride + shift;  // Unsigned, so that one comparison also finds what is before 0.
    bool exists = row < end && position < static_cast<unsigned>(windows.in_steps * windows.spacing);
    if (windows.spacing != 1 && exists) {
      const auto [whole, between] = operand.spacing.divide(position);
      position = whole;
      exists = between == 0;
    }
    start_copy<Run>(to, source + (exists ? (sequence * windows.in_steps + position) * row_stride + channel : 0),
                    exists);
  }
}

__device__ inline void start_tile(const Operand& operand, int group, const Span& rows, const Span& columns,
                                  float* tile) {
  operand.in_quads ? start_runs<4>(operand, group, rows, columns, tile)
                   : start_runs<1>(operand, group, rows, columns, tile);
}

}  // namespace wattsplit::cuda
