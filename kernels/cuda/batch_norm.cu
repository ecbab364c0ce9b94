#include "kernels/batch_norm.h"

#include "kernels/cuda/column_sums.cuh"

namespace wattsplit::cuda {
namespace {

struct Statistics {
  BatchNorm op;

  __device__ Pair term(int row, int column) const {
    const float shifted = op.x.at(row, column) - op.x.at(0, column);
    return {shifted, shifted * shifted};
  }
  __device__ void finish(int column, Pair total) const { op.settle(column, total.first, total.second); }
};

struct NormaliseJob {
  BatchNorm op;
  Quads quads;
};

__global__ void normalise_kernel(NormaliseJob job) {
  const BatchNorm& op = job.op;
  const Quads::Place place = job.quads.place();
  const auto per_column = [&](const float* values) { return load_quad(values + place.column, place.count); };
  await_inputs();
  Quad y = place.load(op.x);
  const Quad residual = place.load(op.residual);
  const Quad mean = per_column(op.mean), inverse_deviation = per_column(op.inverse_deviation);
  const Quad scale = per_column(op.scale), shift = per_column(op.shift);
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    y.at[i] = (y.at[i] - mean.at[i]) * inverse_deviation.at[i] * scale.at[i] + shift.at[i] + residual.at[i];
    if (op.relu) y.at[i] = relu(y.at[i]);
  }
  place.put({op.y}, y);
}

/// Both passes of the gradient: the column sums of d and d x̂, then dx from their means.
struct GradientJob {
  BatchNormGradient op;
  Quads quads;
  float* mean_d;
  float* mean_d_x_hat;

  __device__ Pair term(int row, int column) const {
    const BatchNorm& norm = op.forward;
    const float dy = op.dy.at(row, column);
    const float d = norm.relu && norm.y.at(row, column) <= 0 ? 0 : dy;
    return {d, d * (norm.x.at(row, column) - norm.mean[column]) * norm.inverse_deviation[column]};
  }

  __device__ void finish(int column, Pair total) const {
    op.d_shift.put(0, column, total.first);
    op.d_scale.put(0, column, total.second);
    const float share = op.forward.training ? 1.0F / static_cast<float>(op.dy.rows) : 0;
    mean_d[column] = total.first * share;
    mean_d_x_hat[column] = total.second * share;
  }
};

__global__ void input_gradient_kernel(GradientJob job) {
  const BatchNorm& norm = job.op.forward;
  const Quads::Place place = job.quads.place();
  const auto per_column = [&](const float* values) { return load_quad(values + place.column, place.count); };
  await_inputs();
  Quad d = place.load(job.op.dy);
  const Quad x = place.load(norm.x), y = norm.relu ? place.load(norm.y) : Quad{};
  const Quad mean = per_column(norm.mean), inverse_deviation = per_column(norm.inverse_deviation);
  const Quad scale = per_column(norm.scale), mean_d = per_column(job.mean_d),
             mean_d_x_hat = per_column(job.mean_d_x_hat);
  Quad dx;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (norm.relu && y.at[i] <= 0) d.at[i] = 0;
    const float x_hat = (x.at[i] - mean.at[i]) * inverse_deviation.at[i];
    dx.at[i] = scale.at[i] * inverse_deviation.at[i] * (d.at[i] - mean_d.at[i] - x_hat * mean_d_x_hat.at[i]);
  }
  place.put(job.op.dx, dx);
  if (job.op.d_residual) place.put(job.op.d_residual, d);
}

}  // namespace

template <>
void run(Plan& plan, const BatchNorm& op) {
  sum_columns(plan, op.training ? op.x.rows : 1, op.x.columns, Statistics{op});
  const Quads quads(op.x);
  launch_items<normalise_kernel>(plan, quads.count(), NormaliseJob{op, quads});
}

template <>
void run(Plan& plan, const BatchNormGradient& op) {
  const GradientJob job{op, Quads(op.dy), plan.memory().take(op.dy.columns), plan.memory().take(op.dy.columns)};
  sum_columns(plan, op.dy.rows, op.dy.columns, job);
  launch_items<input_gradient_kernel>(plan, job.quads.count(), job);
}

}  // namespace wattsplit::cuda
