#pragma once

// The one reduction of this back end: two sums down each column of a matrix, in a fixed order, in one launch.

#include "kernels/cuda/common.cuh"

namespace wattsplit::cuda {

struct alignas(8) Pair {
  float first;
  float second;

  __device__ void operator+=(const Pair& other) { *this = {first + other.first, second + other.second}; }
};

constexpr int kSumThreads = 512;
constexpr int kRowsPerThread = 8;

/// `Sum` has term(row, column), which gives a Pair, and finish(column, total).
template <class Sum>
struct ColumnSums {
  Sum sum;
  int rows;
  int columns;
  int width;          ///< How many columns one block covers.
  Pair* partials;     ///< [blocks down the rows, columns]
  unsigned* tickets;  ///< For each strip of columns, how many of its blocks have finished.
};

/// Adds up the threads that share a column, by halving. The result is valid in the block's first `width` threads.
__device__ inline Pair sum_over_block(Pair mine, int width) {
  Pair* pairs = shared_memory<Pair>();
  const int lane = threadIdx.x / width;
  for (int lanes = kSumThreads / width; lanes > 1; lanes = (lanes + 1) / 2) {
    const int kept = (lanes + 1) / 2;
    if (lane >= kept && lane < lanes) pairs[threadIdx.x] = mine;  // Each slot is written once, so one barrier a round.
    __syncthreads();
    if (lane + kept < lanes) mine += pairs[threadIdx.x + kept * width];
  }
  return mine;
}

/// A block owns `width` columns and every gridDim.x-th band of rows; a thread, one column of one row of each band.
/// Whichever block finishes last adds up all the blocks' partial sums, always in the same order.
template <class Sum>
__global__ void __launch_bounds__(kSumThreads, 2) column_sums_kernel(ColumnSums<Sum> job) {
  const int lanes = kSumThreads / job.width;
  const int lane = threadIdx.x / job.width;
  const int column = blockIdx.y * job.width + threadIdx.x % job.width;
  const bool active = lane < lanes && column < job.columns;
  const auto sum_rows = [&](int first, int end, int stride, const auto& term) {
    Pair total{0, 0};
    if (!active) end = 0;
    // A batch's loads are in flight together. Rows past the end read the last one, since a branch would part them.
    for (; first < end; first += kRowsPerThread * stride) {
      Pair values[kRowsPerThread];
#pragma unroll
      for (int n = 0; n < kRowsPerThread; ++n) values[n] = term(min(first + n * stride, end - 1));
#pragma unroll
      for (int n = 0; n < kRowsPerThread; ++n) total += first + n * stride < end ? values[n] : Pair{};
    }
    return sum_over_block(total, job.width);
  };

  await_inputs();
  Pair total = sum_rows(blockIdx.x * lanes + lane, job.rows, gridDim.x * lanes,
                        [&](int row) { return job.sum.term(row, column); });
  if (gridDim.x > 1) {
    if (active && lane == 0) job.partials[blockIdx.x * job.columns + column] = total;
    __threadfence();  // The partial sums are visible before the ticket is.
    __syncthreads();
    const bool last = threadIdx.x == 0 && atomicInc(job.tickets + blockIdx.y, gridDim.x - 1) == gridDim.x - 1;
    if (!__syncthreads_or(last)) return;
    __threadfence();
    total = sum_rows(lane, gridDim.x, lanes, [&](int row) { return job.partials[row * job.columns + column]; });
  }
  if (active && lane == 0) job.sum.finish(column, total);
}

template <class Sum>
void sum_columns(Plan& plan, int rows, int columns, const Sum& sum) {
  const int strips = ceil_div(columns, 64);
  const int width = ceil_div(columns, strips);
  const int blocks = std::min(ceil_div(rows, kSumThreads / width * kRowsPerThread), plan.multiprocessors());
  launch<column_sums_kernel<Sum>>(plan, {blocks, strips}, kSumThreads, kSumThreads * sizeof(Pair),
                                  ColumnSums<Sum>{sum, rows, columns, width, plan.memory().take<Pair>(blocks * columns),
                                                  plan.memory().zeros<unsigned>(strips)});
}

}  // namespace wattsplit::cuda
