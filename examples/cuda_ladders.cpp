// Climbs the CUDA ladders (docs/guide/cuda-ladders.md): each rung runs a small layer forward and backward, and is held
// to the reference back end. Without a GPU the same kernels run on fibers.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/ladders/ladders.h"
#include "nn/ops.h"
#include "support/random.h"

using namespace wattsplit;

/// Records a ladder's layer and its gradients. Returns the output, and then the input and the weights.
std::vector<Tensor> record(Tape& tape, const std::string& ladder) {
  Random random(0);
  const auto variable = [&](const Shape& shape) {
    std::vector<float> values(shape.size());
    for (float& value : values) value = static_cast<float>(random.uniform(-0.5, 0.5));
    return tape.variable(shape, values);
  };
  constexpr int kInputs = 20, kOutputs = 72, kHidden = kOutputs / 4;
  const Tensor x = variable({3, 24, kInputs});
  const Tensor weights = variable({ladder == "conv" ? 5 : 1, kInputs, kOutputs}), bias = variable({1, 1, kOutputs});
  const Tensor y = ladder == "lstm" ? lstm(tape, x, {weights, variable({1, kHidden, kOutputs}), bias})
                                    : conv1d(tape, x, weights, bias, {.activation = Activation::tanh});
  return {y, x, weights, bias};
}

std::vector<std::vector<float>> values_and_gradients(Device& device, const std::string& ladder) {
  Tape tape(device, {});
  const std::vector<Tensor> tensors = record(tape, ladder);
  tape.backward(mean(tape, multiply(tape, tensors[0], tensors[0])));
  return {tape.read(tensors[0]), tape.read_gradient(tensors[1]), tape.read_gradient(tensors[2]),
          tape.read_gradient(tensors[3])};
}

/// The sum of ‖actual - expected‖ / ‖expected‖ over the arrays. A NaN anywhere makes it NaN.
double error_of(const std::vector<std::vector<float>>& actual, const std::vector<std::vector<float>>& expected) {
  double error = 0;
  for (std::size_t n = 0; n < expected.size(); ++n) {
    double difference = 0, size = 0;
    for (std::size_t i = 0; i < expected[n].size(); ++i) {
      difference += std::pow(actual[n][i] - expected[n][i], 2);
      size += std::pow(expected[n][i], 2);
    }
    error += std::sqrt(difference / size);
  }
  return error;
}

int main() {
  const std::vector<Rung> rungs = count_gpus() > 0 ? rungs_on_gpu() : rungs_on_fibers();
  const auto reference = open_reference();
  fmt::print("On {}:\n{:26}{:>18}{:>9}\n", rungs[0].open()->description(), "", "forward launches", "error");
  bool all_right = true;
  for (const Rung& rung : rungs) {
    Tape forward(*reference, {});
    record(forward, rung.ladder);
    const double error =
        error_of(values_and_gradients(*rung.open(), rung.ladder), values_and_gradients(*reference, rung.ladder));
    const bool right = error < (rung.precision == Precision::float32 ? 1e-4 : 5e-2);
    fmt::print("{:7}{:19}{:18}{:9.0e}{}\n", rung.ladder, rung.name, rung.count_launches(forward.take_kernels()), error,
               right ? "" : "  WRONG");
    all_right = all_right && right;
  }
  return all_right ? 0 : 1;
}
