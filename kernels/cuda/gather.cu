#include "kernels/gather.h"

#include "kernels/cuda/common.cuh"

namespace wattsplit::cuda {
namespace {

/// Blocks along x own the windows; those along y share one window's elements, which are contiguous in the series.
__global__ void gather_kernel(Gather op) {
  const int size = op.steps * op.series.columns;
  await_inputs();
  const int start = op.starts[*op.cursor * op.batch + blockIdx.x];
  const float* window = &op.series.at((start < 0 ? ~start : start) + op.offset, 0);
  for (int i = blockIdx.y * kItemThreads + threadIdx.x; i < size; i += gridDim.y * kItemThreads) {
    op.out[int64_t{size} * blockIdx.x + i] = start < 0 && op.blank_padding ? NAN : window[i];
  }
}

}  // namespace

template <>
void run(Plan& plan, const Gather& op) {
  const int blocks = std::min(64, ceil_div(op.steps * op.series.columns, kItemThreads));
  launch<gather_kernel>(plan, {op.batch, blocks}, kItemThreads, 0, op);
}

}  // namespace wattsplit::cuda
