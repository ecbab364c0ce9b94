#pragma once

// CUDA's built-ins for the host, so that the .cu files compile as plain C++ and run with one fiber per CUDA thread.

#include <cmath>
#include <cstdint>
#include <numbers>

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

}  // namespace wattsplit::fibers

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): these names are CUDA's.
#define __global__
#define __device__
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
inline void __threadfence() {}

inline float __shfl_xor_sync(unsigned /*mask*/, float value, int flipped) {
  return fibers::shuffle(value, (threadIdx.x % 32) ^ flipped);
}

inline float __shfl_sync(unsigned /*mask*/, float value, int lane, int width) {
  return fibers::shuffle(value, threadIdx.x % 32 / width * width + lane);
}

inline int atomicInc(unsigned* counter, unsigned limit) {
  const unsigned old = *counter;
  *counter = old >= limit ? 0 : old + 1;
  return static_cast<int>(old);
}

inline uint32_t __umulhi(uint32_t a, uint32_t b) { return uint64_t{a} * b >> 32; }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

inline int min(int a, int b) { return a < b ? a : b; }
inline float cospif(float x) { return std::cos(std::numbers::pi * x); }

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

}  // namespace wattsplit::cuda
