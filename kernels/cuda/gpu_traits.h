#pragma once

namespace wattsplit::cuda {

/// What a plan needs to know of its GPU. It is fixed for a kind of GPU, so the order of sums is too.
struct GpuTraits {
  int multiprocessors;
  int generation;    ///< The compute capability that the code was compiled for: 75 is Turing, 80 Ampere and 90 Hopper.
  int shared_bytes;  ///< The most shared memory that a block may have.

  /// With TF32 and bfloat16. Turing's have neither.
  bool has_tensor_cores() const { return generation >= 80; }
  bool has_clusters() const { return generation >= 90; }
};

constexpr GpuTraits kH100{132, 90, 227 << 10};
constexpr GpuTraits kT4{40, 75, 64 << 10};

}  // namespace wattsplit::cuda
