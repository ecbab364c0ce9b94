#include "kernels/elementwise.h"

#include "kernels/cuda/common.cuh"

namespace wattsplit::cuda {
namespace {

__device__ float slope(Activation activation, float y) {
  switch (activation) {
    case Activation::relu:
      return y > 0 ? 1 : 0;
    case Activation::sigmoid:
      return y * (1 - y);
    case Activation::tanh:
      return 1 - y * y;
    case Activation::softplus:
      return -expm1f(-y);
    default:
      return 1;
  }
}

__device__ float apply(const Elementwise& op, float a, float b) {
  switch (op.function) {
    case Elementwise::Function::multiply:
      return a * b;
    case Elementwise::Function::activate:
      return activate(op.activation, a);
    case Elementwise::Function::slope:
      return a * slope(op.activation, b);
    default:
      return op.alpha * a + op.beta * b;
  }
}

struct ElementwiseJob {
  Elementwise op;
  Quads quads;
};

__global__ void elementwise_kernel(ElementwiseJob job) {
  const Quads::Place place = job.quads.place();
  await_inputs();
  Quad a = place.load(job.op.a);
  const Quad b = place.load(job.op.b);
#pragma unroll
  for (int i = 0; i < 4; ++i) a.at[i] = apply(job.op, a.at[i], b.at[i]);
  place.put(job.op.out, a);
}

}  // namespace

template <>
void run(Plan& plan, const Elementwise& op) {
  const Quads quads(op.out);
  launch_items<elementwise_kernel>(plan, quads.count(), ElementwiseJob{op, quads});
}

}  // namespace wattsplit::cuda
