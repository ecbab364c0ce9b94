#pragma once

// A stage is a small kernel that works row by row. It has no launch of its own, but runs inside a pass (pass.h).

#include <cstddef>
#include <variant>

#include "kernels/cuda/divisor.h"
#include "kernels/kernel.h"

namespace wattsplit::cuda {

// The stages that give each element a result (row_stages.cuh), besides Elementwise, Noise and LossGradient themselves.

struct GatherRows {
  Gather op;
  Divisor steps;
};

/// Batch norm's y, once its statistics are known.
struct Normalise {
  BatchNorm op;
};

/// Batch norm's dx and d_residual, once the sums below are known.
struct NormaliseGradient {
  BatchNormGradient op;
  const float* mean_d;
  const float* mean_d_x_hat;
};

// The stages that add up two values over all rows (sum_stages.cuh): for each column, or for the whole matrix.

struct Statistics {
  BatchNorm op;
};

struct GradientSums {
  BatchNormGradient op;
  float* mean_d;
  float* mean_d_x_hat;
};

struct LossSum {
  Loss op;
};

struct SquaredNorm {
  View values;
  float* result;
};

using StageOp = std::variant<Elementwise, Noise, LossGradient, GatherRows, Normalise, NormaliseGradient, Statistics,
                             GradientSums, LossSum, SquaredNorm, Advance>;

struct alignas(8) Pair {
  float first;
  float second;

  WATTSPLIT_PORTABLE void operator+=(const Pair& other) { *this = {first + other.first, second + other.second}; }
};

/// A stage as a GPU gets it: its op, and how a block's threads share out its elements.
struct alignas(16) Stage {
  int kind;          ///< The op's index in StageOp.
  bool barrier;      ///< It must wait for the stages before it.
  bool in_quads;     ///< A thread moves four neighbouring floats at a time, and otherwise one.
  bool with_halo;    ///< It also makes the rows around the block's own, which the pass's product reads.
  bool merges;       ///< In the tail, a sum adds up the blocks' partial sums.
  int columns;       ///< Of the whole matrix.
  Divisor across;    ///< How many threads lie side by side along a row.
  int lanes;         ///< How many rows the threads take at once.
  int first_thread;  ///< Small stages that need no barrier begin at different warps, and so run side by side.
  Pair* partials;    ///< Of a sum: [blocks down the rows, columns or 1]
  alignas(8) std::byte op[sizeof(StageOp)];
};

}  // namespace wattsplit::cuda
