#pragma once

// How a product's operands get from global memory to shared memory: windows are read in place, a tile at a time.

#include "kernels/cuda/common.cuh"

namespace wattsplit::cuda {

constexpr int kProductThreads = 128;
constexpr int kTileDepth = 16;

/// Finds the elements of a matrix of windows (kernels/matmul.h). An element's address is the sum of what its row and
/// its column give, so each is worked out once for many loads. A tensor has at most 2³⁰ values, so 32 bits do. They
/// are unsigned so that one comparison also rejects a position before the series.
class Operand {
 public:
  struct Coordinate {
    unsigned offset;    ///< In the source: of a row's sequence, or of a column's channel.
    unsigned position;  ///< In the series: of a row's first tap, or of a column's tap from there.
  };

  explicit Operand(const Windows& windows)
      : windows_(windows), steps_(windows.out_steps), channels_(windows.channels), spacing_(windows.spacing) {}

  /// Whether each quad of a row lies in one tap, and is one 16-byte load.
  bool in_quads() const {
    return quad_aligned(windows_.data, windows_.row_stride) && windows_.group_stride % 4 == 0 &&
           windows_.channels % 4 == 0 && windows_.spacing == 1;
  }

  __device__ const float* source(int group) const { return windows_.data + group * windows_.group_stride; }
  __device__ unsigned end_position() const { return static_cast<unsigned>(windows_.in_steps) * windows_.spacing; }

  __device__ Coordinate row(int index) const {
    const auto [sequence, step] = steps_.divide(index);
    return {row_stride() * windows_.in_steps * sequence,
            static_cast<unsigned>(step) * windows_.stride + windows_.offset};
  }

  __device__ Coordinate column(int index) const {
    const auto [tap, channel] = channels_.divide(index);
    return {static_cast<unsigned>(channel), static_cast<unsigned>(tap) * windows_.dilation};
  }

  /// The `Run` elements from where two coordinates cross, or zeros if that is not before the position `end`.
  template <int Run>
  __device__ Floats<Run> load(const float* source, Coordinate one, Coordinate other, unsigned end) const {
    unsigned position = one.position + other.position;
    bool inside = position < end;
    if constexpr (Run == 1) {
      const auto [step, between] = spacing_.divide(inside ? position : 0);
      position = step;
      inside = inside && between == 0;
    }
    const unsigned offset = one.offset + other.offset + position * row_stride();
    return inside ? *reinterpret_cast<const Floats<Run>*>(source + offset) : Floats<Run>{};
  }

 private:
  __device__ unsigned row_stride() const { return static_cast<unsigned>(windows_.row_stride); }

  Windows windows_;
  Divisor steps_;
  Divisor channels_;
  Divisor spacing_;
};

/// One operand's tile on its way from global memory, through registers, to shared memory. There it always lies as
/// [kTileDepth, Width], whether the operand's rows run along the depth or across it. A thread moves `Run` floats at a
/// time, all at one depth, so from tile to tile it has only one new coordinate to find.
template <int Width, bool RowsAlongDepth, int Run>
class Stage {
 public:
  static constexpr int kStride = Width + 4;  // Spreads a transposing store over the banks.
  static constexpr int kSize = kTileDepth * kStride;

  /// The tile begins at `first` across the depth. Past `end` it repeats the operand's start, for sums that are dropped.
  __device__ Stage(const Operand& operand, int group, int first, int end) : source_(held(operand.source(group))) {
#pragma unroll
    for (int n = 0; n < kLoads; ++n) {
      const int index = first + across(n) < end ? first + across(n) : 0;
      places_[n] = RowsAlongDepth ? operand.row(index) : operand.column(index);
    }
  }

  /// Starts loading the tile at depth `k`, which is zero from `end_k` on.
  __device__ void fetch(const Operand& operand, int k, int end_k) {
    const Operand::Coordinate at = RowsAlongDepth ? operand.column(k + depth()) : operand.row(k + depth());
    const unsigned end = k + depth() < end_k ? operand.end_position() : 0;
#pragma unroll
    for (int n = 0; n < kLoads; ++n) loaded_[n] = operand.load<Run>(source_, places_[n], at, end);
  }

  __device__ void commit(float* tile) const {
    float* const mine = tile + depth() * kStride;
#pragma unroll
    for (int n = 0; n < kLoads; ++n) {
      if constexpr (RowsAlongDepth) {
#pragma unroll
        for (int i = 0; i < Run; ++i) mine[i * kStride + across(n)] = loaded_[n].at[i];
      } else {
        *reinterpret_cast<Floats<Run>*>(mine + across(n)) = loaded_[n];
      }
    }
  }

 private:
  static constexpr int kLoads = Width * kTileDepth / kProductThreads / Run;
  /// This many neighbouring threads read along one of the operand's rows, so that their loads coalesce.
  static constexpr int kLanes = RowsAlongDepth ? kTileDepth / Run : kProductThreads / kTileDepth;

  __device__ static int depth() { return RowsAlongDepth ? threadIdx.x % kLanes * Run : threadIdx.x / kLanes; }
  __device__ static int across(int load) {
    return (RowsAlongDepth ? threadIdx.x / kLanes : threadIdx.x % kLanes * Run) + load * (Width / kLoads);
  }

  const float* source_;
  Operand::Coordinate places_[kLoads];
  Floats<Run> loaded_[kLoads];
};

}  // namespace wattsplit::cuda
