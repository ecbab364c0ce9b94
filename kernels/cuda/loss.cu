#include "kernels/loss.h"

#include "kernels/cuda/column_sums.cuh"

namespace wattsplit::cuda {
namespace {

struct LossSum {
  Loss op;

  __device__ Pair term(int index, int /*column*/) const {
    const float p = op.prediction.data[index];
    const float t = op.target.data[index];
    if (isnan(t)) return {0, 0};
    return {op.kind == LossKind::mse   ? (p - t) * (p - t)
            : op.kind == LossKind::mae ? fabsf(p - t)
                                       : softplus(p) - t * p,
            1};
  }

  __device__ void finish(int /*column*/, Pair total) const {
    *op.mean = total.second > 0 ? total.first / total.second : 0;
    *op.count = total.second;
  }
};

__global__ void loss_gradient_kernel(LossGradient op) {
  const Loss& loss = op.forward;
  const int index = item_index();
  await_inputs();
  if (index >= loss.target.size()) return;
  const float p = loss.prediction.data[index];
  const float t = loss.target.data[index];
  const float sign = p > t ? 1.0F : p < t ? -1.0F : 0.0F;
  const float slope = loss.kind == LossKind::mse ? 2 * (p - t) : loss.kind == LossKind::mae ? sign : sigmoid(p) - t;
  op.d_prediction.put(0, index, isnan(t) ? 0 : *op.d_mean * slope / *loss.count);
}

}  // namespace

template <>
void run(Plan& plan, const Loss& op) {
  sum_columns(plan, static_cast<int>(op.target.size()), 1, LossSum{op});
}

template <>
void run(Plan& plan, const LossGradient& op) {
  launch_items<loss_gradient_kernel>(plan, op.forward.target.size(), op);
}

}  // namespace wattsplit::cuda
