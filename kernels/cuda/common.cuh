#pragma once

// What every kernel file uses. All that differs between a GPU and the fiber build is in the two headers chosen here.

#include <algorithm>
#include <cstring>

#include "kernels/cuda/plan.h"

#ifdef __CUDACC__
#include "kernels/cuda/instructions.cuh"
#else
#include "kernels/fibers/builtins.h"
#endif

namespace wattsplit::cuda {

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
constexpr int kItemThreads = 256;

/// Launches a kernel in which each thread has one item, found by item_index().
template <auto Function, class Argument>
void launch_items(Plan& plan, int64_t items, const Argument& argument) {
  launch<Function>(plan, {static_cast<int>(ceil_div(items, kItemThreads))}, kItemThreads, 0, argument);
}

__device__ inline int item_index() { return blockIdx.x * kItemThreads + threadIdx.x; }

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

/// Not inlined: a copy for each use would be several times as long as the rest of a kernel.
template <int Count>
__attribute__((noinline)) __device__ Floats<Count> activate_slowly(Activation activation, Floats<Count> values) {
#pragma unroll
  for (float& value : values.at) value = activate(activation, value);
  return values;
}

template <int Count>
__device__ Floats<Count> activate(Activation activation, Floats<Count> values) {
  if (activation == Activation::none) return values;
  if (activation != Activation::relu) return activate_slowly(activation, values);
#pragma unroll
  for (float& value : values.at) value = relu(value);
  return values;
}

}  // namespace wattsplit::cuda
