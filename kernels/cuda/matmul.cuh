#pragma once

// A product with few tiles is split along its depth to fill the GPU. The kernel after it adds up the parts.

#include "kernels/cuda/common.cuh"

namespace wattsplit::cuda {

/// A product's partial sums: [count, groups, rows, stride], where the stride is whole quads.
struct Parts {
  float* data = nullptr;
  int count = 1;
  int groups = 1;
  int rows = 0;
  int stride = 0;

  WATTSPLIT_PORTABLE int64_t part_size() const { return int64_t{groups} * rows * stride; }
  __device__ float* at(int part, int group, int row, int column) const {
    return data + part * part_size() + (int64_t{group} * rows + row) * stride + column;
  }

  /// Adds up load(the element's address) over the parts, in order. Sixteen loads are in flight at a time.
  template <class Load>
  __device__ Quad sum(int group, int row, int column, const Load& load) const {
    constexpr int kBatch = 16;
    Quad total{};
    for (int first = 0; first < count; first += kBatch) {
      const float* element = at(first, group, row, column);
      Quad loaded[kBatch] = {};
#pragma unroll
      for (int n = 0; n < kBatch; ++n, element += part_size()) {
        if (first + n < count) loaded[n] = load(element);
      }
#pragma unroll
      for (const Quad& part : loaded) total += part;
    }
    return total;
  }
};

/// Leaves the product in parts for the next launch to add up, and writes nothing to `op.c`, which only gives the shape.
Parts multiply_in_parts(Plan& plan, const Matmul& op);

}  // namespace wattsplit::cuda
