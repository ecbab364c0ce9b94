#include "nn/self_test.h"

#include <algorithm>
#include <stdexcept>

#include "nn/layers.h"

namespace wattsplit {
namespace {

std::vector<float> gradients_on(Device& device) {
  Sequential network(0);
  network.add(ConvBlock(network.parameters, "conv", 3, 8, 3));
  network.add(BiLstm(network.parameters, "lstm", 8, 12));
  network.add(dropout_layer(0.25F));
  network.add(Dense(network.parameters, "head", 24, 3));
  const Shape shape{4, 9, 3};
  std::vector<float> values(shape.size());
  for (float& value : values) value = static_cast<float>(network.parameters.random().normal());

  Weights weights(device, network.parameters);
  Tape tape(weights, {});
  const Tensor x = tape.constant(shape, values);
  tape.backward(masked_loss(tape, LossKind::mse, network.forward(tape, x), x).mean);
  const Program step = tape.compile();
  step();
  return device.download(weights.gradients(), network.parameters.trained_size());
}

}  // namespace

void self_test(Device& device) {
  const auto agree = [](float a, float b) { return std::abs(a - b) < 1e-4; };
  if (!std::ranges::equal(gradients_on(device), gradients_on(*open_reference()), agree)) {
    throw std::runtime_error("it fails its self-test; bench/gpu_check says more");
  }
}

}  // namespace wattsplit
