#pragma once

// The one reduction of this back end: two sums down each column, or over a whole matrix. Each block adds up its own
// rows, and whichever block finishes last adds up the blocks, always in the same order. No sum uses floating-point
// atomics.
//
// Each kind of sum says what its terms are, in add_terms(), and what becomes of the totals, in finish().

#include "kernels/cuda/row_stages.cuh"

namespace wattsplit::cuda {

template <class Op>
constexpr bool kSumsAll = std::is_same_v<Op, LossSum> || std::is_same_v<Op, SquaredNorm>;
template <class Op>
constexpr bool kIsSum = kSumsAll<Op> || std::is_same_v<Op, Statistics> || std::is_same_v<Op, GradientSums>;

template <int Run>
struct Totals {
  Floats<Run> first{};
  Floats<Run> second{};

  __device__ void add(const Floats<Run>& to_first, const Floats<Run>& to_second) {
    first += to_first;
    second += to_second;
  }
};

/// A block counts from its own first row, so that a large mean does not cancel the variance's digits.
template <int Run>
__device__ void add_terms(const Statistics& stage, const Sweep<Run>& sweep, int top, Totals<Run>& totals) {
  const auto x = sweep.of(stage.op.x);
  const Floats<Run> origin = x.load(top);
  sweep.template for_each_row<8>([&](int row) { return x.load(row); },
                                 [&](int /*row*/, const Floats<Run>& values) {
                                   const Floats<Run> shifted =
                                       map([](float a, float b) { return a - b; }, values, origin);
                                   totals.add(shifted, map([](float a) { return a * a; }, shifted));
                                 });
}

template <int Run>
__device__ void add_terms(const GradientSums& stage, const Sweep<Run>& sweep, int /*top*/, Totals<Run>& totals) {
  const GradientInputs<Run> inputs(stage.op, sweep);
  sweep.template for_each_row<4>(inputs, [&](int /*row*/, const Loaded<Run, 3>& in) {
    totals.add(inputs.d(in), map([](float d, float x_hat) { return d * x_hat; }, inputs.d(in), inputs.x_hat(in)));
  });
}

template <int Run>
__device__ void add_terms(const LossSum& stage, const Sweep<Run>& sweep, int /*top*/, Totals<Run>& totals) {
  const auto prediction = sweep.of(stage.op.prediction), target = sweep.of(stage.op.target);
  const LossKind kind = stage.op.kind;
  const auto loss = [&](float p, float t, float softened) {
    return isnan(t)                ? 0
           : kind == LossKind::mse ? (p - t) * (p - t)
           : kind == LossKind::mae ? fabsf(p - t)
                                   : softened - t * p;
  };
  sweep.template for_each_row<2>([&](int row) { return Loaded<Run, 2>{prediction.load(row), target.load(row)}; },
                                 [&](int /*row*/, const Loaded<Run, 2>& in) {
                                   const Floats<Run>&p = in.from[0], &t = in.from[1];
                                   const Activation soften =
                                       kind == LossKind::cross_entropy ? Activation::softplus : Activation::none;
                                   totals.add(map(loss, p, t, activate(soften, p)),
                                              map([](float value) { return isnan(value) ? 0.0F : 1.0F; }, t));
                                 });
}

template <int Run>
__device__ void add_terms(const SquaredNorm& stage, const Sweep<Run>& sweep, int /*top*/, Totals<Run>& totals) {
  const auto values = sweep.of(stage.values);
  sweep.template for_each_row<4>(
      [&](int row) { return values.load(row); },
      [&](int /*row*/, const Floats<Run>& loaded) { totals.first += map([](float a) { return a * a; }, loaded); });
}

__device__ inline void finish(const Statistics& stage, int column, const Pair& total) {
  const BatchNorm op = stage.op;
  op.settle(column, total.first, total.second);
}

__device__ inline void finish(const GradientSums& stage, int column, const Pair& total) {
  const float share = stage.op.forward.training ? __fdividef(1, static_cast<float>(stage.op.dy.rows)) : 0;
  stage.mean_d[column] = total.first * share;
  stage.mean_d_x_hat[column] = total.second * share;
  stage.op.d_shift.put(0, column, total.first);
  stage.op.d_scale.put(0, column, total.second);
}

__device__ inline void finish(const LossSum& stage, int /*column*/, const Pair& total) {
  *stage.op.mean = total.second > 0 ? total.first / total.second : 0;
  *stage.op.count = total.second;
}

__device__ inline void finish(const SquaredNorm& stage, int /*column*/, const Pair& total) {
  *stage.result = total.first;
}

/// The sum over all of a block's threads, which is valid in the first. Each round of shuffles adds the lane whose
/// number differs in one bit.
__device__ inline Pair sum_over_block(Pair mine, Pair* exchange) {
#pragma unroll
  for (int bit = 1; bit < kWarp; bit *= 2)
    mine += {__shfl_xor_sync(kWholeWarp, mine.first, bit), __shfl_xor_sync(kWholeWarp, mine.second, bit)};
  if (threadIdx.x % kWarp == 0) exchange[threadIdx.x / kWarp] = mine;
  __syncthreads();
  Pair total{};
#pragma unroll
  for (int warp = 0; warp < kPassThreads / kWarp; ++warp) total += exchange[warp];
  return total;
}

/// Calls use(column, its total) for the first `columns` of `exchange`, which is [lanes, stride].
template <class Use>
__device__ void sum_over_lanes(const Pair* exchange, int lanes, int stride, int columns, const Use& use) {
  __syncthreads();
#pragma unroll 1
  for (int column = threadIdx.x; column < min(stride, columns); column += kPassThreads) {
    Pair total{};
#pragma unroll 8
    for (int lane = 0; lane < lanes; ++lane) total += exchange[lane * stride + column];
    use(column, total);
  }
}

/// Adds up a block's rows, from the region's column `first` on.
template <int Run, class Op>
__device__ void sum_rows(const Op& op, const Pass& pass, const Stage& stage, const Region& region, int row_tile,
                         Pair* exchange) {
  const int width = Run * stage.across.value();
  Pair whole{};
#pragma unroll 1
  for (int first = 0; first < region.columns; first += width) {
    const Sweep<Run> sweep(pass, stage, region, first);
    Totals<Run> totals;
    if (sweep.active) add_terms(op, sweep, region.top, totals);
    if (!kSumsAll<Op> && first > 0) __syncthreads();
#pragma unroll
    for (int i = 0; i < Run; ++i) {
      const Pair pair{totals.first.at[i], totals.second.at[i]};
      kSumsAll<Op> ? whole += pair : void(exchange[Run * threadIdx.x + i] = pair);
    }
    if constexpr (!kSumsAll<Op>) {
      sum_over_lanes(exchange, stage.lanes, width, region.columns - first, [&](int place, Pair total) {
        const int column = region.left + first + place;
        if constexpr (std::is_same_v<Op, Statistics>) {  // To the block's mean, and the squares around that.
          const float shift = __fdividef(total.first, static_cast<float>(region.rows));
          total = {in_global_memory(op.op.x.data)[region.top * op.op.x.stride + column] + shift,
                   total.second - shift * total.first};
        }
        in_global_memory(stage.partials)[row_tile * stage.columns + column] = total;
      });
    }
  }
  if constexpr (kSumsAll<Op>) {
    whole = sum_over_block(whole, exchange);
    if (threadIdx.x == 0) in_global_memory(stage.partials)[row_tile] = whole;
  }
}

/// A thread's share of the blocks' partial sums for one column. With an `origin`, each is a mean and the squares around
/// it, and they become the sums around that origin which BatchNorm::settle wants.
__device__ inline Pair add_partials(const Pass& pass, const Pair* column, int stride, int lane, int lanes,
                                    const float* origin) {
  constexpr int kBatch = 16;
  const float from = origin != nullptr ? *in_global_memory(origin) : 0;
  const int last = pass.row_tiles - 1;
  const auto usual_rows = static_cast<float>(pass.tile_rows),
             last_rows = static_cast<float>(pass.rows - last * pass.tile_rows);
  const Pair* next = held(column + lane * stride);
  Pair total{};
#pragma unroll 1
  for (int first = lane; first <= last; first += kBatch * lanes) {
    Pair loaded[kBatch];
#pragma unroll
    for (int n = 0; n < kBatch; ++n, next += lanes * stride) {
      loaded[n] = {from, 0};  // That adds nothing.
      if (first + n * lanes <= last) loaded[n] = *next;
    }
#pragma unroll
    for (int n = 0; n < kBatch; ++n) {
      const float shift = loaded[n].first - from, sum = (first + n * lanes == last ? last_rows : usual_rows) * shift;
      total += origin != nullptr ? Pair{sum, fmaf(sum, shift, loaded[n].second)} : loaded[n];
    }
  }
  return total;
}

/// In the tail: adds up the blocks, and finishes the sum.
template <class Op>
__device__ void merge_blocks(const Op& op, const Pass& pass, const Stage& stage, const Region& region, Pair* exchange) {
  const int width = stage.across.value(), columns = kSumsAll<Op> ? 1 : region.columns;
#pragma unroll 1
  for (int first = 0; first < columns; first += width) {
    const Sweep<1> sweep(pass, stage, region, first);
    Pair mine{};
    if constexpr (kSumsAll<Op>) {
#pragma unroll 1
      for (int block = threadIdx.x; block < pass.row_tiles; block += kPassThreads)
        mine += in_global_memory(stage.partials)[block];
      const Pair total = sum_over_block(mine, exchange);
      if (threadIdx.x == 0) finish(op, 0, total);
    } else {
      const float* origin = nullptr;
      if constexpr (std::is_same_v<Op, Statistics>) origin = &op.op.x.at(0, sweep.column);
      if (sweep.active)
        mine = add_partials(pass, stage.partials + sweep.column, stage.columns, sweep.lane, stage.lanes, origin);
      if (first > 0) __syncthreads();
      exchange[threadIdx.x] = mine;
      sum_over_lanes(exchange, stage.lanes, width, columns - first,
                     [&](int place, const Pair& total) { finish(op, region.left + first + place, total); });
    }
  }
}

}  // namespace wattsplit::cuda
