#include "nn/check.h"
#include "nn/ops.h"

namespace wattsplit {
namespace {

int span_of(int taps, int dilation) { return (taps - 1) * dilation + 1; }

int left_padding(const ConvOptions& options, int time, int taps) {
  const int span = span_of(taps, options.dilation);
  if (options.padding != Padding::same) return options.padding == Padding::causal ? span - 1 : 0;
  return std::max(0, (options.output_steps(time, taps) - 1) * options.stride + span - time) / 2;
}

void require_bias(const char* op, const Tensor& bias, int channels) {
  if (!bias) return;
  require(bias.shape() == Shape{1, 1, channels}, "{}: the bias is {}, not [1, 1, {}]", op, bias.shape().text(),
          channels);
}

}  // namespace

int ConvOptions::output_steps(int time, int taps) const {
  return ceil_div(padding == Padding::valid ? time - span_of(taps, dilation) + 1 : time, stride);
}

// With X the matrix of x's windows and W the weights as [taps × in, out], a convolution is three products:
//
//     y = X W        dW = Xᵀ dy        dx = DY [W₀ᵀ; W₁ᵀ; …]
//
// where DY holds, for each input step, the output steps that saw it: dy's windows, with the taps running backwards.
Tensor conv1d(Tape& tape, const Tensor& x, const Tensor& weights, const Tensor& bias, const ConvOptions& options) {
  const int groups = options.groups;
  require(std::min({groups, options.stride, options.dilation}) > 0,
          "conv1d: stride, dilation and groups must be positive");
  const int batch = x.shape().batch, time = x.shape().time;
  const int taps = weights.shape().batch / groups, in = weights.shape().time, out = weights.shape().channels;
  require(taps * groups == weights.shape().batch && in * groups == x.shape().channels,
          "conv1d: weights {} in {} groups do not fit the input {}", weights.shape().text(), groups, x.shape().text());
  require_bias("conv1d", bias, groups * out);
  const int steps = options.output_steps(time, taps);
  require(steps > 0, "conv1d: the kernel spans {} steps, but the input has {}", span_of(taps, options.dilation), time);

  Tensor y = tape.result({batch, steps, groups * out}, {x, weights, bias});
  const Windows windows{.data = x.view().data,
                        .row_stride = x.view().stride,
                        .group_stride = in,
                        .batch = batch,
                        .in_steps = time,
                        .out_steps = steps,
                        .channels = in,
                        .taps = taps,
                        .stride = options.stride,
                        .dilation = options.dilation,
                        .offset = -left_padding(options, time, taps)};
  const View first_weights = weights.view().row_range(0, taps * in);
  const int64_t weights_apart = first_weights.rows * first_weights.stride;
  tape.run(Matmul{.a = windows,
                  .b = Windows::of(first_weights, weights_apart),
                  .c = {y.view().slice(0, out)},
                  .c_group_stride = out,
                  .groups = groups,
                  .bias = bias.view().data,
                  .activation = options.activation,
                  .fixed_b = tape.never_changes({weights}),
                  .training = tape.mode().training,
                  .precision = tape.mode().precision});

  tape.on_backward(y, [=, &tape](const View& dy) {
    undo_activation(tape, options.activation, y, dy);
    if (weights.needs_gradient() || bias.needs_gradient()) {
      const Output dw = tape.gradient(weights, /*somewhere=*/true);
      const Output db = tape.gradient(bias);
      tape.run(Matmul{.transpose = Transpose::a,
                      .a = windows,
                      .b = Windows::of(dy.slice(0, out), out),
                      .c = {dw.row_range(0, taps * in), dw.write},
                      .c_group_stride = taps * in * dw.stride,
                      .groups = groups,
                      .column_sums = {{db.data, groups, out, out}, db.write},
                      .deferred = tape.defer({weights, bias}, {x, y}),
                      .precision = tape.mode().precision});
    }
    if (const Output dx = tape.gradient(x)) {
      const Windows seen_by{.data = dy.data,
                            .row_stride = dy.stride,
                            .group_stride = out,
                            .batch = batch,
                            .in_steps = steps,
                            .out_steps = time,
                            .channels = out,
                            .taps = taps,
                            .dilation = -options.dilation,
                            .offset = -windows.offset,
                            .spacing = options.stride};
      tape.run(Matmul{.transpose = Transpose::b,
                      .a = seen_by,
                      .b = Windows::side_by_side(first_weights, taps, weights_apart),
                      .c = {dx.slice(0, in), dx.write},
                      .c_group_stride = in,
                      .groups = groups,
                      .precision = tape.mode().precision});
    }
  });
  return y;
}

Tensor dense_transposed(Tape& tape, const Tensor& x, const Tensor& weights, const Tensor& bias, Activation activation) {
  const int out = weights.shape().time;
  require(weights.shape() == Shape{1, out, x.shape().channels}, "dense_transposed: weights {} do not fit the input {}",
          weights.shape().text(), x.shape().text());
  require_bias("dense_transposed", bias, out);
  Tensor y = tape.result({x.shape().batch, x.shape().time, out}, {x, weights, bias});
  tape.run(Matmul{.transpose = Transpose::b,
                  .a = Windows::of(x.view()),
                  .b = Windows::of(weights.view()),
                  .c = {y.view()},
                  .bias = bias.view().data,
                  .activation = activation,
                  .fixed_b = tape.never_changes({weights}),
                  .precision = tape.mode().precision});

  tape.on_backward(y, [=, &tape](const View& dy) {
    undo_activation(tape, activation, y, dy);
    const bool deferred = tape.defer({weights, bias}, {x, y});
    if (const Output dw = tape.gradient(weights)) {
      tape.run(Matmul{.transpose = Transpose::a,
                      .a = Windows::of(dy),
                      .b = Windows::of(x.view()),
                      .c = dw,
                      .deferred = deferred,
                      .precision = tape.mode().precision});
    }
    if (const Output db = tape.gradient(bias)) {
      const Tensor ones = tape.constant({1, 1, dy.rows}, std::vector(dy.rows, 1.0F));
      tape.run(Matmul{.a = Windows::of(ones.view()), .b = Windows::of(dy), .c = db, .deferred = deferred});
    }
    if (const Output dx = tape.gradient(x))
      tape.run(Matmul{.a = Windows::of(dy),
                      .b = Windows::of(weights.view()),
                      .c = dx,
                      .training = true,
                      .precision = tape.mode().precision});
  });
  return y;
}

Tensor mean(Tape& tape, const Tensor& x) {
  const int size = static_cast<int>(x.shape().size());
  return mean_over_time(tape, reshape(tape, x, {1, size, 1}));
}

}  // namespace wattsplit
