#pragma once

// How a block's threads go over its rows in a stage. A thread keeps `Run` neighbouring columns, and takes every so
// many rows, so it loads what belongs to its columns only once.

#include "kernels/cuda/common.cuh"
#include "kernels/cuda/pass.h"

namespace wattsplit::cuda {

/// A block's part of a stage's matrix.
struct Region {
  int top;
  int rows;
  int left;
  int columns;
};

template <int Run>
class Sweep {
 public:
  using Values = Floats<Run>;

  /// A thread's columns of one matrix. An absent one reads as zeros.
  class Columns {
   public:
    __device__ Columns(const View& view, int column, Write write = Write::overwrite)
        : data_(view.data + column),
          stride_(static_cast<unsigned>(view.stride)),
          exists_(view),
          adds_(write == Write::accumulate) {}

    __device__ Values load(int row) const { return exists_ ? at(row) : Values{}; }
    /// What an output's new values are added to.
    __device__ Values old(int row) const { return adds_ ? at(row) : Values{}; }
    __device__ void store(int row, const Values& values) const { at(row) = values; }
    __device__ void store(int row, Values values, const Values& old_values) const {
      values += old_values;
      store(row, values);
    }

   private:
    __device__ Values& at(int row) const { return *reinterpret_cast<Values*>(in_global_memory(data_) + row * stride_); }

    float* data_;
    unsigned stride_;
    bool exists_;
    bool adds_;
  };

  /// `first` is the first of the region's columns that the threads now take. Only a very wide region needs several.
  __device__ Sweep(const Pass& pass, const Stage& stage, const Region& region, int first)
      : pass_(pass), top_(region.top), own_rows_(region.rows), lanes_(stage.lanes), with_halo_(stage.with_halo) {
    const auto [row, place] = stage.across.divide((threadIdx.x - stage.first_thread) & (kPassThreads - 1));
    lane = row;
    column = region.left + first + place * Run;
    active = lane < lanes_ && first + place * Run < region.columns;
  }

  int lane;
  int column;
  bool active;

  __device__ Columns of(const View& view) const { return {view, column}; }
  __device__ Columns of(const Output& out) const { return {out, column, out.write}; }
  __device__ Values per_column(const float* values) const {
    return *reinterpret_cast<const Values*>(in_global_memory(values) + column);
  }
  __device__ bool owns(int row) const { return static_cast<unsigned>(row - top_) < static_cast<unsigned>(own_rows_); }

  /// Calls use(row, load(row)) for each of an active thread's rows. The loads of `Batch` rows are in flight together.
  /// Where there is no such row they read another, since a branch would part them.
  template <int Batch, class Load, class Use>
  __device__ void for_each_row(const Load& load, const Use& use) const {
    const Halo halo = with_halo_ ? pass_.halo : Halo{0, own_rows_};
    const auto all_rows = static_cast<unsigned>(pass_.rows);
#pragma unroll 1
    for (int first = lane; first < halo.count; first += Batch * lanes_) {
      const int spare = with_halo_ ? top_ : top_ + first;
      decltype(load(0)) loaded[Batch];
      int rows[Batch];
#pragma unroll
      for (int n = 0; n < Batch; ++n) {
        const int index = first + n * lanes_, row = top_ + halo.row(index);
        const bool exists = (index < halo.count) & (static_cast<unsigned>(row) < all_rows);
        rows[n] = exists ? row : -1;
        loaded[n] = load(exists ? row : spare);
      }
#pragma unroll
      for (int n = 0; n < Batch; ++n) {
        if (rows[n] >= 0) use(rows[n], loaded[n]);
      }
    }
  }

 private:
  const Pass& pass_;
  int top_;
  int own_rows_;
  int lanes_;
  bool with_halo_;
};

/// function(the i-th of each of `values`), for each i.
template <int Run, class Function, class... More>
__device__ Floats<Run> map(const Function& function, const Floats<Run>& values, const More&... more) {
  Floats<Run> results;
#pragma unroll
  for (int i = 0; i < Run; ++i) results.at[i] = function(values.at[i], more.at[i]...);
  return results;
}

}  // namespace wattsplit::cuda
