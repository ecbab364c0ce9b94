#include "nn/layers.h"

#include <algorithm>

#include "nn/check.h"
#include "nn/initialisers.h"

namespace wattsplit {
namespace {

Parameter add_glorot(Parameters& parameters, const std::string& name, const Shape& shape, int taps) {
  return parameters.draw(name, shape, [&](Random& random) {
    return glorot_uniform(shape, taps * shape.time, taps * shape.channels, random);
  });
}

}  // namespace

Layer dropout_layer(float rate) {
  return [rate](Tape& tape, const Tensor& x) { return dropout(tape, x, rate); };
}

Layer reshape_layer(int steps) {
  return [steps](Tape& tape, const Tensor& x) {
    const Shape& shape = x.shape();
    return reshape(tape, x, {shape.batch, steps, shape.time * shape.channels / steps});
  };
}

Conv1d::Conv1d(Parameters& parameters, const std::string& name, int inputs, int outputs, int taps,
               const ConvOptions& options, bool with_bias)
    : options_(options) {
  const int groups = options.groups;
  require(groups > 0 && inputs % groups == 0 && outputs % groups == 0,
          "{}: {} groups do not divide {} inputs and {} outputs", name, groups, inputs, outputs);
  weights_ = add_glorot(parameters, name + ".weights", {groups * taps, inputs / groups, outputs / groups}, taps);
  if (with_bias) bias_ = parameters.add(name + ".bias", {1, 1, outputs}, 0);
}

Tensor Conv1d::operator()(Tape& tape, const Tensor& x) const {
  return conv1d(tape, x, tape.parameter(weights_), tape.parameter(bias_), options_);
}

TiedDense::TiedDense(Parameters& parameters, const std::string& name, const Dense& other, Activation activation)
    : activation_(activation),
      weights_(other.weights()),
      bias_(parameters.add(name + ".bias", {1, 1, weights_.shape.time}, 0)) {}

Tensor TiedDense::operator()(Tape& tape, const Tensor& x) const {
  return dense_transposed(tape, x, tape.parameter(weights_), tape.parameter(bias_), activation_);
}

LstmLayer::LstmLayer(Parameters& parameters, const std::string& name, int inputs, int hidden, int groups,
                     bool bidirectional)
    : bidirectional_(bidirectional), input_(add_glorot(parameters, name + ".input", {groups, inputs, 4 * hidden}, 1)) {
  const Shape recurrent{groups, hidden, 4 * hidden};
  recurrent_ =
      parameters.draw(name + ".recurrent", recurrent, [&](Random& random) { return orthogonal(recurrent, random); });
  // The forget gate starts open, so that gradients reach far back from the first update.
  std::vector<float> bias(groups * 4 * hidden);
  for (int group = 0; group < groups; ++group) std::fill_n(&bias[(4 * group + 1) * hidden], hidden, 1.0F);
  bias_ = parameters.add(name + ".bias", {1, groups, 4 * hidden}, bias);
}

Tensor LstmLayer::operator()(Tape& tape, const Tensor& x) const {
  return lstm(tape, x, {tape.parameter(input_), tape.parameter(recurrent_), tape.parameter(bias_)}, bidirectional_);
}

BatchNormLayer::BatchNormLayer(Parameters& parameters, const std::string& name, int channels, bool relu)
    : relu_(relu),
      scale_(parameters.add(name + ".scale", {1, 1, channels}, 1)),
      shift_(parameters.add(name + ".shift", {1, 1, channels}, 0)),
      running_mean_(parameters.add(name + ".running_mean", {1, 1, channels}, 0, /*trained=*/false)),
      running_variance_(parameters.add(name + ".running_variance", {1, 1, channels}, 1, /*trained=*/false)) {}

Tensor BatchNormLayer::operator()(Tape& tape, Tensor x, const Tensor& residual) const {
  const NormWeights weights{tape.parameter(scale_), tape.parameter(shift_), tape.parameter(running_mean_),
                            tape.parameter(running_variance_)};
  return batch_norm(tape, std::move(x), weights, relu_, residual);
}

ConvBlock::ConvBlock(Parameters& parameters, const std::string& name, int inputs, int outputs, int taps, int dilation,
                     int groups)
    : conv_(parameters, name, inputs, outputs, taps, {.dilation = dilation, .groups = groups}, /*with_bias=*/false),
      norm_(parameters, name, outputs, /*relu=*/true) {}

Tensor ConvBlock::operator()(Tape& tape, const Tensor& x, const Tensor& residual) const {
  return norm_(tape, conv_(tape, x), residual);
}

MultiscaleResidual::MultiscaleResidual(Parameters& parameters, const std::string& name, int width)
    : split_(parameters, name + ".split", width, 3 * width, 1),
      near_(parameters, name + ".near", width, width, 3),
      far_(parameters, name + ".far", width, width, 5),
      fuse_(parameters, name + ".fuse", 3 * width, width, 1) {}

Tensor MultiscaleResidual::operator()(Tape& tape, const Tensor& x) const {
  const int width = x.shape().channels;
  const Tensor wide = split_(tape, x);
  const auto group = [&](int n) { return slice_channels(tape, wide, n * width, width); };
  const Tensor near = near_(tape, group(1));
  const Tensor far = far_(tape, add(tape, group(2), near));
  return fuse_(tape, concatenate(tape, {group(0), near, far}), x);
}

}  // namespace wattsplit
