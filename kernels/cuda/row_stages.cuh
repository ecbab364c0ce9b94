#pragma once

// The stages that give each element a result. Their equations are in the headers of kernels/.
//
// Two blocks may both make a row of a halo, so they must get the same bits. That is why sums of products are spelled
// out as fmaf here: the compiler is otherwise free to round them differently in each copy of a loop's body.

#include "kernels/cuda/sweep.cuh"

namespace wattsplit::cuda {

template <int Run, int Count>
struct Loaded {
  Floats<Run> from[Count];
};

/// Not inlined, as these are rare and long.
template <int Run>
__attribute__((noinline)) __device__ Floats<Run> times_slope(Activation activation, Floats<Run> a, Floats<Run> y) {
  return map(
      [=](float gradient, float output) {
        if (activation == Activation::sigmoid) return gradient * output * (1 - output);
        if (activation == Activation::tanh) return gradient * fmaf(-output, output, 1);
        return activation == Activation::softplus ? gradient * -expm1f(-output) : gradient;
      },
      a, y);
}

template <int Run>
__device__ void run_stage(const Elementwise& op, const Sweep<Run>& sweep) {
  using Function = Elementwise::Function;
  const auto a = sweep.of(op.a), b = sweep.of(op.b), out = sweep.of(op.out);
  const Function function = op.function;
  const Activation activation = op.activation;
  const float alpha = op.alpha, beta = op.beta;
  const auto apply = [&](const Floats<Run>& x, const Floats<Run>& y) {
    if (function == Function::linear) return map([&](float u, float v) { return fmaf(alpha, u, beta * v); }, x, y);
    if (function == Function::multiply) return map([](float u, float v) { return u * v; }, x, y);
    if (function == Function::activate) return activate(activation, x);
    if (activation == Activation::relu) return map([](float u, float v) { return v > 0 ? u : 0 * u; }, x, y);
    return times_slope(activation, x, y);
  };
  sweep.template for_each_row<4>(
      [&](int row) { return Loaded<Run, 3>{a.load(row), b.load(row), out.old(row)}; },
      [&](int row, const Loaded<Run, 3>& in) { out.store(row, apply(in.from[0], in.from[1]), in.from[2]); });
}

__attribute__((noinline)) __device__ inline float gaussian_from(uint32_t word) {
  return sqrtf(-2 * logf(uniform_from_half(word >> 16))) * cospif(2 * uniform_from_half(word));
}

template <int Run>
__device__ void run_stage(const Noise& shared_op, const Sweep<Run>& sweep) {
  const Noise op = shared_op;
  const auto x = sweep.of(op.x), out = sweep.of(op.out);
  const uint32_t step = *in_global_memory(op.step);
  const auto corrupt = [&](int row, const Loaded<Run, 2>& in) {
    const int index = row * op.x.columns + sweep.column;
    const auto bits = random_bits(op.seed, op.stream, step, index / 4);
    Floats<Run> values = in.from[0];
#pragma unroll
    for (int i = 0; i < Run; ++i) {
      const int place = Run == 4 ? i : index % 4;
      const uint32_t word = place == 0 ? bits.v[0] : place == 1 ? bits.v[1] : place == 2 ? bits.v[2] : bits.v[3];
      float& value = values.at[i];
      if (op.kind == Noise::Kind::gaussian) value = fmaf(op.scale, gaussian_from(word), value);
      if (op.kind == Noise::Kind::drop) value = word < op.threshold() ? 0 : op.scale * value;
    }
    out.store(row, values, in.from[1]);
  };
  sweep.template for_each_row<3>([&](int row) { return Loaded<Run, 2>{x.load(row), out.old(row)}; }, corrupt);
}

template <int Run>
__device__ void run_stage(const GatherRows& stage, const Sweep<Run>& sweep) {
  const Gather op = stage.op;
  const Divisor steps = stage.steps;
  const auto out = sweep.of(op.destination());
  const int* starts = in_global_memory(op.starts) + *in_global_memory(op.cursor) * op.batch;
  const auto load = [&](int row) {
    const auto [window, step] = steps.divide(row);
    const int start = starts[window];
    const Floats<Run> values = sweep.per_column(&op.series.at((start < 0 ? ~start : start) + op.offset + step, 0));
    return map([&](float value) { return start < 0 && op.blank_padding ? NAN : value; }, values);
  };
  sweep.template for_each_row<2>(load, [&](int row, const Floats<Run>& values) { out.store(row, values); });
}

template <int Run>
__device__ void run_stage(const LossGradient& op, const Sweep<Run>& sweep) {
  const auto prediction = sweep.of(op.forward.prediction), target = sweep.of(op.forward.target);
  const auto out = sweep.of(op.d_prediction);
  const LossKind kind = op.forward.kind;
  const float d_mean = *in_global_memory(op.d_mean), count = *in_global_memory(op.forward.count);
  const auto gradient = [&](float p, float t) {
    const float sign = p > t ? 1.0F : p < t ? -1.0F : 0.0F;
    const float slope = kind == LossKind::mse ? 2 * (p - t) : kind == LossKind::mae ? sign : sigmoid(p) - t;
    return isnan(t) ? 0 : slope * __fdividef(d_mean, count);
  };
  sweep.template for_each_row<2>(
      [&](int row) { return Loaded<Run, 3>{prediction.load(row), target.load(row), out.old(row)}; },
      [&](int row, const Loaded<Run, 3>& in) { out.store(row, map(gradient, in.from[0], in.from[1]), in.from[2]); });
}

/// A thread's columns of batch norm's statistics: the batch's in training, and otherwise the running ones.
template <int Run>
struct ColumnStatistics {
  Floats<Run> mean;
  Floats<Run> inverse_deviation;

  __device__ ColumnStatistics(const BatchNorm& op, const Sweep<Run>& sweep)
      : mean(sweep.per_column(op.training ? op.mean : op.running_mean)),
        inverse_deviation(sweep.per_column(op.training ? op.inverse_deviation : op.running_variance)) {
    if (!op.training)
      inverse_deviation = map([&](float variance) { return rsqrtf(variance + op.epsilon); }, inverse_deviation);
  }

  __device__ Floats<Run> x_hat(const Floats<Run>& x) const {
    return map([](float value, float centre, float factor) { return (value - centre) * factor; }, x, mean,
               inverse_deviation);
  }
};

template <int Run>
__device__ void run_stage(const Normalise& stage, const Sweep<Run>& sweep) {
  const BatchNorm& op = stage.op;
  const auto x = sweep.of(op.x), residual = sweep.of(op.residual), y = sweep.of(op.y);
  const ColumnStatistics<Run> statistics(op, sweep);
  const Floats<Run> scale = sweep.per_column(op.scale), shift = sweep.per_column(op.shift);
  const auto result = [with_relu = op.relu](float x_hat, float factor, float offset, float added) {
    const float sum = fmaf(x_hat, factor, offset) + added;
    return with_relu ? relu(sum) : sum;
  };
  sweep.template for_each_row<5>([&](int row) { return Loaded<Run, 2>{x.load(row), residual.load(row)}; },
                                 [&](int row, const Loaded<Run, 2>& in) {
                                   y.store(row, map(result, statistics.x_hat(in.from[0]), scale, shift, in.from[1]));
                                 });
}

/// What both stages of batch norm's gradient read of a row.
template <int Run>
class GradientInputs {
 public:
  __device__ GradientInputs(const BatchNormGradient& op, const Sweep<Run>& sweep)
      : statistics(op.forward, sweep),
        dy_(sweep.of(op.dy)),
        x_(sweep.of(op.forward.x)),
        y_(sweep.of(op.forward.relu ? op.forward.y : View{})),
        relu_(op.forward.relu) {}

  __device__ Loaded<Run, 3> operator()(int row) const { return {dy_.load(row), x_.load(row), y_.load(row)}; }
  __device__ Floats<Run> d(const Loaded<Run, 3>& in) const {
    return map([&](float dy, float y) { return relu_ && y <= 0 ? 0 : dy; }, in.from[0], in.from[2]);
  }
  __device__ Floats<Run> x_hat(const Loaded<Run, 3>& in) const { return statistics.x_hat(in.from[1]); }

  ColumnStatistics<Run> statistics;

 private:
  Sweep<Run>::Columns dy_, x_, y_;
  bool relu_;
};

template <int Run>
__device__ void run_stage(const NormaliseGradient& stage, const Sweep<Run>& sweep) {
  const GradientInputs<Run> inputs(stage.op, sweep);
  const auto dx = sweep.of(stage.op.dx), d_residual = sweep.of(stage.op.d_residual);
  const bool has_residual = static_cast<bool>(stage.op.d_residual);
  const Floats<Run> scale = sweep.per_column(stage.op.forward.scale), mean_d = sweep.per_column(stage.mean_d),
                    mean_d_x_hat = sweep.per_column(stage.mean_d_x_hat);
  const auto result = [](float d, float x_hat, float factor, float inverse_deviation, float mean, float slope) {
    return factor * inverse_deviation * fmaf(-x_hat, slope, d - mean);
  };
  sweep.template for_each_row<4>(inputs, [&](int row, const Loaded<Run, 3>& in) {
    const Floats<Run> d = inputs.d(in);
    dx.store(row, map(result, d, inputs.x_hat(in), scale, inputs.statistics.inverse_deviation, mean_d, mean_d_x_hat),
             dx.old(row));
    if (has_residual && sweep.owns(row)) d_residual.store(row, d, d_residual.old(row));
  });
}

template <int Run>
__device__ void run_stage(const Advance& op, const Sweep<Run>& sweep) {
  if (Run == 1 && sweep.lane == 0) op();
}

}  // namespace wattsplit::cuda
