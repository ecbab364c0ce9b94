#pragma once

#include "kernels/cuda/common.cuh"

namespace wattsplit::cuda {

/// Adds up load(an element's address) over a product's parts, in order. Sixteen loads are in flight at a time.
template <class Load>
__device__ Quad sum_parts(const Parts& parts, int group, int row, int column, const Load& load) {
  constexpr int kBatch = 16;
  Quad total{};
  for (int first = 0; first < parts.count; first += kBatch) {
    const float* element = parts.at(first, group, row, column);
    Quad loaded[kBatch] = {};
#pragma unroll
    for (int n = 0; n < kBatch; ++n, element += parts.part_size()) {
      if (first + n < parts.count) loaded[n] = load(element);
    }
#pragma unroll
    for (const Quad& part : loaded) total += part;
  }
  return total;
}

}  // namespace wattsplit::cuda
