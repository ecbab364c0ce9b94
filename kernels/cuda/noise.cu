#include "kernels/noise.h"

#include "kernels/cuda/common.cuh"

namespace wattsplit::cuda {
namespace {

struct NoiseJob {
  Noise op;
  Divisor columns;
};

/// A thread owns the four elements that draw from one counter.
__global__ void noise_kernel(NoiseJob job) {
  const Noise& op = job.op;
  const int first = 4 * item_index();
  const int count = min(4, static_cast<int>(op.x.size()) - first);
  Divisor::Result places[4];
  float values[4];
  await_inputs();
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    places[i] = job.columns.divide(first + i);
    values[i] = i < count ? op.x.at(places[i].quotient, places[i].remainder) : 0;
  }
  const auto bits = random_bits(op.seed, op.stream, *op.step, item_index());
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const uint32_t word = bits.v[i];
    if (op.kind == Noise::Kind::drop) {
      values[i] = word < op.threshold() ? 0 : op.scale * values[i];
    } else {
      values[i] += op.scale * sqrtf(-2 * logf(uniform_from_half(word >> 16))) * cospif(2 * uniform_from_half(word));
    }
    if (i < count) op.out.put(places[i].quotient, places[i].remainder, values[i]);
  }
}

}  // namespace

template <>
void run(Plan& plan, const Noise& op) {
  launch_items<noise_kernel>(plan, ceil_div(op.x.size(), 4), NoiseJob{op, Divisor(op.x.columns)});
}

}  // namespace wattsplit::cuda
