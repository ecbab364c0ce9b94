// Backpropagation through time: the hand-written rule against the tape's own, and how far back a gradient reaches.
// docs/guide/through-time.md goes with it.

#include "examples/claims.h"
#include "examples/unrolled_lstm.h"

using namespace wattsplit;

/// All gradients of mean(h²) for a small LSTM, end to end. `layer` is lstm or unrolled_lstm.
Values gradients_by(const char* name, decltype(lstm)& layer) {
  constexpr int kSteps = 20, kInputs = 3, kHidden = 4;
  const auto device = open_reference();
  Tape tape(*device, {});
  Random random(0);
  const auto variable = [&](const Shape& shape) { return tape.variable(shape, random_values(shape.size(), random)); };
  const Tensor x = variable({2, kSteps, kInputs});
  const LstmWeights weights{variable({1, kInputs, 4 * kHidden}), variable({1, kHidden, 4 * kHidden}),
                            variable({1, 1, 4 * kHidden})};
  const Tensor h = layer(tape, x, weights, false);
  tape.backward(mean(tape, multiply(tape, h, h)));

  const std::vector<Kernel> kernels = tape.take_kernels();
  fmt::print("{:9}{:5} kernels for {} steps, with the loss and the gradients\n", name, kernels.size(), kSteps);
  device->compile(kernels)();
  Values all;
  for (const Tensor& tensor : {x, weights.input, weights.recurrent, weights.bias}) {
    const Values gradient = tape.read_gradient(tensor);
    all.insert(all.end(), gradient.begin(), gradient.end());
  }
  return all;
}

/// For one unit at rest: how much the last output depends on the input k steps before it, as a share of k = 0's.
/// Only the gate g has weights: 1 from x, and `feedback` from h.
Values reach(float forget_bias, float feedback) {
  constexpr int kSteps = 41;
  const auto device = open_reference();
  Tape tape(*device, {});
  const Tensor x = tape.variable({1, kSteps, 1}, Values(kSteps));
  const auto gates = [&](float f, float g) { return tape.constant({1, 1, 4}, Values{0, f, g, 0}); };
  const Tensor h =
      lstm(tape, x, {.input = gates(0, 1), .recurrent = gates(0, feedback), .bias = gates(forget_bias, 0)});
  tape.backward(slice_channels(tape, reshape(tape, h, {1, 1, kSteps}), kSteps - 1, 1));

  const Values dx = tape.read_gradient(x);
  Values shares(dx.rbegin(), dx.rend());
  for (float& share : shares) share /= dx.back();
  return shares;
}

int main() {
  const Values fused = gradients_by("fused", lstm);
  claim(agree(fused, gradients_by("unrolled", unrolled_lstm), 1e-7F), "both give the same gradients");

  fmt::print("\nforget bias  r  f + r/4    1 back    5 back   20 back   40 back\n");
  bool all_follow = true;
  for (const auto& [forget_bias, feedback] : {std::pair(0.0F, 0.0F), {1, 0}, {4, 0}, {1, 2}}) {
    const float factor = 1 / (1 + std::exp(-forget_bias)) + feedback / 4;
    const Values shares = reach(forget_bias, feedback);
    fmt::print("{:11g}{:3g}{:9.3f}", forget_bias, feedback, factor);
    for (const int k : {1, 5, 20, 40}) {
      fmt::print("{:10.2g}", shares[k]);
      all_follow = all_follow && std::abs(shares[k] / std::pow(factor, k) - 1) < 1e-4;
    }
    fmt::print("\n");
  }
  claim(all_follow, "each step back multiplies the gradient by f + r/4");
}
