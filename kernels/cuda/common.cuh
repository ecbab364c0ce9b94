#pragma once

// What every kernel file uses. All that differs between a GPU and the fiber build is in the first section.

#include <algorithm>
#include <cstring>

#include "kernels/cuda/plan.h"

#ifndef __CUDACC__
#include "kernels/fibers/builtins.h"
#endif

namespace wattsplit::cuda {

#ifdef __CUDACC__

/// The block's shared memory, of the size given at the launch.
template <class T>
__device__ T* shared_memory() {
  extern __shared__ float4 memory[];
  return reinterpret_cast<T*>(memory);
}

/// From Hopper on, a kernel starts while the one before it still runs, which hides the launch's latency. So every
/// kernel calls this before it touches what an earlier one may write. It also lets the next one start in turn, unless
/// this kernel fills only part of the GPU for long: the next one's blocks would all crowd onto the rest.
__device__ inline void await_inputs([[maybe_unused]] bool start_next = true) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  if (start_next) asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Hides how a pointer into global memory was made. To save its two registers, the compiler would otherwise make it
/// again at each use inside a loop, with a dozen instructions of 64-bit arithmetic.
template <class T>
__device__ T* held(T* pointer) {
  asm volatile("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

/// 1 / (1 + 2^x) in two special-function instructions, to about 2e-7.
__device__ inline float logistic_base2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  x += 1;
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

#endif

template <auto Function, class Argument>
void launch(Plan& plan, Grid grid, int threads, int shared_bytes, const Argument& argument) {
  static_assert(std::is_same_v<decltype(Function), void (*)(Argument)>);
  Launch entry{reinterpret_cast<const void*>(Function), nullptr, grid, threads, shared_bytes};
#ifndef __CUDACC__
  entry.call_on_host = [](const void* bytes) { Function(*static_cast<const Argument*>(bytes)); };
#endif
  entry.argument.resize(sizeof argument);
  std::memcpy(entry.argument.data(), &argument, sizeof argument);
  plan.add(std::move(entry));
}

constexpr unsigned kWholeWarp = 0xffffffff;
constexpr int kWarp = 32;
constexpr int kItemThreads = 256;

/// Launches a kernel in which each thread has one item, found by item_index().
template <auto Function, class Argument>
void launch_items(Plan& plan, int64_t items, const Argument& argument) {
  launch<Function>(plan, {static_cast<int>(ceil_div(items, kItemThreads))}, kItemThreads, 0, argument);
}

__device__ inline int item_index() { return blockIdx.x * kItemThreads + threadIdx.x; }

/// Division by a constant as a multiplication and a shift (Granlund and Montgomery), for 0 ≤ n < 2³¹.
/// A GPU has no divider for integers, and takes some twenty instructions otherwise.
class Divisor {
 public:
  explicit Divisor(int value) : value_(value) {
    while ((int64_t{1} << shift_) < value) ++shift_;
    multiplier_ = static_cast<uint32_t>((((uint64_t{1} << shift_) - value) << 32) / value + 1);
  }

  struct Result {
    int quotient;
    int remainder;
  };

  __device__ Result divide(int n) const {
    const int quotient = (__umulhi(n, multiplier_) + n) >> shift_;
    return {quotient, n - quotient * value_};
  }

 private:
  int value_;
  uint32_t shift_ = 0;
  uint32_t multiplier_;
};

/// Neighbouring floats, which move in one instruction.
template <int Count>
struct alignas(Count * sizeof(float)) Floats {
  float at[Count];

  __device__ void operator+=(const Floats& other) {
#pragma unroll
    for (int i = 0; i < Count; ++i) at[i] += other.at[i];
  }
};

using Quad = Floats<4>;

inline bool quad_aligned(const float* data, int64_t stride) {
  return reinterpret_cast<uintptr_t>(data) % sizeof(Quad) == 0 && stride % 4 == 0;
}

/// The first `count` of four floats, with zeros after them.
__device__ inline Quad load_quad(const float* from, int count) {
  if (count >= 4 && reinterpret_cast<uintptr_t>(from) % sizeof(Quad) == 0) return *reinterpret_cast<const Quad*>(from);
  Quad quad{};
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (i < count) quad.at[i] = from[i];
  }
  return quad;
}

__device__ inline void put_quad(Quad quad, Write write, float* to, int count) {
  if (write == Write::accumulate) quad += load_quad(to, count);
  if (count >= 4 && reinterpret_cast<uintptr_t>(to) % sizeof(Quad) == 0) {
    *reinterpret_cast<Quad*>(to) = quad;
    return;
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (i < count) to[i] = quad.at[i];
  }
}

/// A matrix cut into quads along its rows, one for each thread of launch_items().
class Quads {
 public:
  explicit Quads(const View& shape)
      : rows_(shape.rows), columns_(shape.columns), per_row_(ceil_div(shape.columns, 4)) {}

  int64_t count() const { return int64_t{rows_} * ceil_div(columns_, 4); }

  /// This thread's quad. `count` is 0 past the end of the matrix.
  struct Place {
    int row;
    int column;
    int count;

    __device__ Quad load(const View& view) const { return view ? load_quad(&view.at(row, column), count) : Quad{}; }
    __device__ void put(const Output& out, const Quad& quad) const {
      put_quad(quad, out.write, &out.at(row, column), count);
    }
  };

  __device__ Place place() const {
    const auto [row, quad] = per_row_.divide(item_index());
    return {row, 4 * quad, row < rows_ ? min(4, columns_ - 4 * quad) : 0};
  }

 private:
  int rows_;
  int columns_;
  Divisor per_row_;
};

constexpr float kLog2E = 1.44269504F;

__device__ inline float sigmoid(float x) { return logistic_base2(-kLog2E * x); }

__device__ inline float fast_tanh(float x) { return 2 * logistic_base2(-2 * kLog2E * x) - 1; }

__device__ inline float relu(float x) { return x < 0 ? 0 : x; }

__device__ inline float softplus(float x) { return relu(x) + log1pf(expf(-fabsf(x))); }

__device__ inline float activate(Activation activation, float x) {
  switch (activation) {
    case Activation::relu:
      return relu(x);
    case Activation::sigmoid:
      return sigmoid(x);
    case Activation::tanh:
      return fast_tanh(x);
    case Activation::softplus:
      return softplus(x);
    default:
      return x;
  }
}

}  // namespace wattsplit::cuda
