#pragma once

// CUDA's built-ins for the host, so that the .cu files compile as plain C++ and run with one fiber per CUDA thread.

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>

#include "kernels/precision.h"

namespace wattsplit::fibers {

struct Index {
  int x = 0;
  int y = 0;
  int z = 0;
};

/// The CUDA thread that is running.
struct Thread {
  Index index;
  Index block;
  Index block_size;
  Index grid_size;
  void* shared_memory = nullptr;
};

const Thread& current();

/// Waits for the block's other threads; true if any of them gave `vote`.
bool block_barrier(bool vote);

/// The value that `lane` of this warp gives to the same call.
float shuffle(float value, int lane);

/// The warp meets, and its lanes' fragments are multiplied as a tensor core would.
void multiply_in_warp(Precision precision, std::span<float, 4> c, std::span<const uint32_t> a,
                      std::span<const uint32_t> b);

/// `to` is NaN until the copy is awaited.
void start_copy(float* to, float value);
void close_copies();
void await_copies(int open);

/// The same place in the shared memory of another block of the cluster.
float* in_block(int block, float* place);
void arrive_in_cluster();
void await_cluster();

}  // namespace wattsplit::fibers

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): these names are CUDA's.
#define __global__
#define __device__
#define __grid_constant__
#define __launch_bounds__(...)
#define threadIdx (::wattsplit::fibers::current().index)
#define blockIdx (::wattsplit::fibers::current().block)
#define blockDim (::wattsplit::fibers::current().block_size)
#define gridDim (::wattsplit::fibers::current().grid_size)

namespace wattsplit::cuda {

using std::isnan;

inline void __syncthreads() { fibers::block_barrier(false); }
inline bool __syncthreads_or(bool vote) { return fibers::block_barrier(vote); }
inline void __syncwarp() { fibers::shuffle(0, 0); }

inline float __shfl_xor_sync(unsigned /*mask*/, float value, int flipped) {
  return fibers::shuffle(value, (threadIdx.x % 32) ^ flipped);
}

inline float __shfl_sync(unsigned /*mask*/, float value, int lane, int width) {
  return fibers::shuffle(value, threadIdx.x % 32 / width * width + lane);
}

inline uint32_t __float_as_uint(float value) { return std::bit_cast<uint32_t>(value); }
inline float __uint_as_float(uint32_t bits) { return std::bit_cast<float>(bits); }
inline float __fdividef(float a, float b) { return a / b; }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

inline int min(int a, int b) { return a < b ? a : b; }
inline float rsqrtf(float x) { return 1 / std::sqrt(x); }
inline float cospif(float x) { return std::cos(std::numbers::pi * x); }

// What ../cuda/instructions.cuh has.

template <class T>
T* shared_memory() {
  return static_cast<T*>(fibers::current().shared_memory);
}

template <class T>
T* held(T* pointer) {
  return pointer;
}

inline void await_inputs(bool /*start_next*/ = true) {}
inline float logistic_base2(float x) { return 1 / (1 + std::exp2(x)); }

inline unsigned draw_ticket(unsigned* counter, unsigned last) {
  return std::exchange(*counter, *counter >= last ? 0 : *counter + 1);
}

template <class T>
T* in_global_memory(T* pointer) {
  return pointer;
}

template <int Count>
void start_copy(float* to, const float* from, bool exist) {
  for (int i = 0; i < Count; ++i) fibers::start_copy(to + i, exist ? from[i] : 0);
}

using fibers::close_copies;

template <int Open>
void await_copies() {
  fibers::await_copies(Open);
}

constexpr bool kHasTensorCores = true;

inline uint32_t pack_bfloat16(float low, float high) {
  const auto bits = [](float value) { return std::bit_cast<uint32_t>(rounded(value, Precision::bfloat16)) >> 16; };
  return bits(high) << 16 | bits(low);
}

inline void mma_tf32(float (&c)[4], std::span<const uint32_t> a, std::span<const uint32_t> b) {
  fibers::multiply_in_warp(Precision::tf32, c, a, b);
}

inline void mma_bfloat16(float (&c)[4], std::span<const uint32_t> a, std::span<const uint32_t> b) {
  fibers::multiply_in_warp(Precision::bfloat16, c, a, b);
}

inline void store_in_block(int block, float* place, float value) { *fibers::in_block(block, place) = value; }
using fibers::arrive_in_cluster;
using fibers::await_cluster;

}  // namespace wattsplit::cuda
