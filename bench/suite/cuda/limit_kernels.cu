#include "bench/suite/cuda/limit_kernels.h"

namespace wattsplit::bench {
namespace {

constexpr int kBlockThreads = 512, kBlocksEach = 2;  // As many threads as a Turing multiprocessor holds.
constexpr int kChains = 8;                           // Independent sums, to cover the unit's latency.

__global__ void multiply_add_kernel(int turns, float factor, float* sink) {
  float sums[kChains];
#pragma unroll
  for (int n = 0; n < kChains; ++n) sums[n] = static_cast<float>(threadIdx.x + n);
#pragma unroll 32
  for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
    for (float& sum : sums) sum = sum * factor + factor;
  }
  float total = 0;
#pragma unroll
  for (const float sum : sums) total += sum;
  if (total < 0) *sink = total;
}

__global__ void read_kernel(const float4* quads, int64_t count, float* sink) {
  float total = 0;
#pragma unroll 4
  for (int64_t n = blockIdx.x * blockDim.x + threadIdx.x; n < count; n += gridDim.x * blockDim.x) {
    const float4 quad = quads[n];
    total += quad.x + quad.y + quad.z + quad.w;
  }
  if (total < 0) *sink = total;
}

}  // namespace

void queue_multiply_adds(cudaStream_t stream, int multiprocessors, int64_t count, float* sink) {
  const int blocks = kBlocksEach * multiprocessors;
  const auto turns = static_cast<int>(count / blocks / kBlockThreads / kChains);
  multiply_add_kernel<<<blocks, kBlockThreads, 0, stream>>>(turns, 0.5F, sink);
}

void queue_reading(cudaStream_t stream, int multiprocessors, const float* values, int64_t count, float* sink) {
  const auto* quads = reinterpret_cast<const float4*>(values);
  read_kernel<<<kBlocksEach * multiprocessors, kBlockThreads, 0, stream>>>(quads, count / 4, sink);
}

}  // namespace wattsplit::bench
