#include "kernels/update.h"

#include "kernels/cuda/common.cuh"

namespace wattsplit::cuda {
namespace {

struct UpdateJob {
  Update op;
  float* squared_norm;  ///< Null without clipping.
};

/// A thread owns four weights.
__global__ void update_kernel(UpdateJob job) {
  const Update& op = job.op;
  const UpdateRule& rule = op.rule;
  const int first = 4 * item_index();
  const int count = op.size - first;
  const bool sgd = rule.kind == UpdateRule::Kind::sgd;
  await_inputs();
  Quad w = load_quad(op.weights + first, count);
  Quad m = load_quad(op.first_moments + first, count);
  Quad v = sgd ? Quad{} : load_quad(op.second_moments + first, count);
  const Quad gradient = load_quad(op.gradients + first, count);
  const Update::Factors factors = op.factors(job.squared_norm != nullptr ? *job.squared_norm : 0);
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const float g = factors.gradient * gradient.at[i] + factors.coupled_decay * w.at[i];
    float direction = 0;
    if (sgd) {
      m.at[i] = rule.momentum * m.at[i] + g;
      direction = rule.nesterov ? g + rule.momentum * m.at[i] : m.at[i];
    } else {
      m.at[i] = rule.momentum * m.at[i] + (1 - rule.momentum) * g;
      v.at[i] = rule.beta2 * v.at[i] + (1 - rule.beta2) * g * g;
      direction = m.at[i] / (sqrtf(v.at[i]) * factors.root_factor + rule.epsilon);
    }
    w.at[i] = w.at[i] * factors.shrink - factors.step * direction;
  }
  put_quad(w, Write::overwrite, op.weights + first, count);
  put_quad(m, Write::overwrite, op.first_moments + first, count);
  if (!sgd) put_quad(v, Write::overwrite, op.second_moments + first, count);
}

}  // namespace

const void* any_kernel() { return reinterpret_cast<const void*>(update_kernel); }

template <>
void run(Plan& plan, const Update& op) {
  const UpdateJob job{op, op.rule.clip_norm > 0 ? sum_squares(plan, op.gradients, op.size) : nullptr};
  launch_items<update_kernel>(plan, ceil_div(op.size, 4), job);
  plan.last().describe(op.rule.kind == UpdateRule::Kind::sgd ? "update by SGD" : "update by Adam");
}

}  // namespace wattsplit::cuda
