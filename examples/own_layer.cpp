// A new layer, with weights and a gradient rule of its own, and the checks that it must pass.
// docs/guide/own-layer.md goes with it.

#include "examples/claims.h"
#include "nn/check.h"
#include "nn/layers.h"

using namespace wattsplit;

/// y = tanh(a) · σ(b), from ops that know their own gradients.
Tensor plain_gate(Tape& tape, const Tensor& a, const Tensor& b) {
  return multiply(tape, activate(tape, a, Activation::tanh), activate(tape, b, Activation::sigmoid));
}

/// The same as one op, which queues kernels that the engine already has.
Tensor ruled_gate(Tape& tape, const Tensor& a, const Tensor& b) {
  using enum Elementwise::Function;
  require(a.shape() == b.shape(), "gate: the shapes {} and {} differ", a.shape().text(), b.shape().text());
  const Tensor t = tape.result(a.shape()), s = tape.result(a.shape());
  Tensor y = tape.result(a.shape(), {a, b});
  tape.run(Elementwise{.function = activate, .a = a.view(), .out = {t.view()}, .activation = Activation::tanh});
  tape.run(Elementwise{.function = activate, .a = b.view(), .out = {s.view()}, .activation = Activation::sigmoid});
  tape.run(Elementwise{multiply, t.view(), s.view(), {y.view()}});

  tape.on_backward(y, [=, &tape](const View& dy) {
    // d input = dy · other · activation', where the activation gave `own`.
    const auto pass_back = [&](const Tensor& input, Activation activation, const Tensor& own, const Tensor& other) {
      if (!input.needs_gradient()) return;
      const Tensor product = tape.result(input.shape());
      tape.run(Elementwise{multiply, dy, other.view(), {product.view()}});
      tape.run(Elementwise{.function = slope,
                           .a = product.view(),
                           .b = own.view(),
                           .out = tape.gradient(input),
                           .activation = activation});
    };
    pass_back(a, Activation::tanh, t, s);
    pass_back(b, Activation::sigmoid, s, t);
  });
  return y;
}

using GateOp = Tensor (*)(Tape&, const Tensor&, const Tensor&);

/// One convolution makes both halves, and slices of its channels go to the gate.
class GatedLayer {
 public:
  GatedLayer(Parameters& parameters, const std::string& name, int inputs, int outputs, int taps, GateOp op)
      : conv_(parameters, name, inputs, 2 * outputs, taps), outputs_(outputs), op_(op) {}

  Tensor operator()(Tape& tape, const Tensor& x) const {
    const Tensor both = conv_(tape, x);
    return op_(tape, slice_channels(tape, both, 0, outputs_), slice_channels(tape, both, outputs_, outputs_));
  }

 private:
  Conv1d conv_;
  int outputs_;
  GateOp op_;
};

/// Two such layers. Sequential takes anything that can be called like one.
Sequential network_with(GateOp op) {
  Sequential network(/*seed=*/0);
  network.add(GatedLayer(network.parameters, "first", 2, 5, 3, op));
  network.add(GatedLayer(network.parameters, "second", 5, 1, 3, op));
  return network;
}

struct Outcome {
  float loss;
  Values gradient;  ///< Of all weights, in the order of Parameters::values().
};

Outcome evaluate(const Network& network, Device& device) {
  Weights weights(device, network.parameters);
  Tape tape(weights, {});
  Random random(1);
  const Shape shape{2, 7, 2};
  const Tensor loss = mean(tape, network.forward(tape, tape.constant(shape, random_values(shape.size(), random))));
  tape.backward(loss);
  const float value = tape.read(loss)[0];
  return {value, device.download(weights.gradients(), network.parameters.trained_size())};
}

int main() {
  const auto reference = open_reference();
  Sequential network = network_with(ruled_gate);
  for (const auto& [name, parameter] : network.parameters.named())
    fmt::print("{:16}{}\n", name, parameter.shape.text());
  const Outcome ruled = evaluate(network, *reference);
  const auto matches = [&](const Outcome& other) {
    return agree({other.loss}, {ruled.loss}, 1e-6F) && agree(other.gradient, ruled.gradient, 1e-6F);
  };
  claim(matches(evaluate(network_with(plain_gate), *reference)), "the op matches its plain twin");
  claim(matches(evaluate(network, *open_cpu(2))), "the vector kernels match the reference");

  const auto loss_with = [&](const Values& weights) {
    network.parameters.values() = weights;
    return evaluate(network, *reference).loss;
  };
  const Values weights = network.parameters.values();
  claim(agree(ruled.gradient, central_differences(loss_with, weights), 1e-5F),
        "every weight's gradient matches central differences");
}
