#include "bench/suite/problem.h"

#include <cmath>

#include "models/default/gated_network.h"

namespace wattsplit::bench {
namespace {

std::vector<float> uniform_values(const Shape& shape, uint64_t seed) {
  Random random(seed);
  std::vector<float> values(shape.size());
  for (float& value : values) value = static_cast<float>(random.uniform(-1, 1));
  return values;
}

/// How many of the windows' taps are not padding.
double share_inside(const Windows& windows) {
  double inside = 0;
  for (int step = 0; step < windows.out_steps; ++step) {
    for (int tap = 0; tap < windows.taps; ++tap) inside += windows.find(0, 0, step, tap) != nullptr ? 1 : 0;
  }
  return inside / windows.out_steps / windows.taps;
}

}  // namespace

double flops_of(const Kernel& kernel) {
  if (const auto* op = std::get_if<Matmul>(&kernel))
    return 2.0 * op->c.size() * op->depth() * op->groups * share_inside(op->a);
  if (const auto* op = std::get_if<Lstm>(&kernel)) return 8.0 * op->y.size() * (op->inputs + op->hidden);
  if (const auto* op = std::get_if<LstmGradient>(&kernel))
    return 8.0 * op->forward.y.size() * (2 * op->forward.hidden + (op->dx ? 2 : 1) * op->forward.inputs);
  return 0;
}

Problem::Problem(const Case& test_case, const Network& network, Device& on)
    : test(test_case),
      device(on),
      weights(on, network.parameters),
      tape(weights, test.pass == Pass::infer ? Tape::kPrediction : Tape::Mode{}) {
  const std::vector<float> values = uniform_values(test.input(), 1);
  const Tensor input =
      test.pass == Pass::gradient ? tape.variable(test.input(), values) : tape.constant(test.input(), values);
  const Tensor y = network.forward(tape, test.pass == Pass::train ? gathered(input) : input);
  const auto* gated = test.pass == Pass::train ? dynamic_cast<const GatedNetwork*>(&network) : nullptr;
  Shape second_shape = y.shape();
  if (gated != nullptr) second_shape.channels /= test.integer("members");
  const Tensor second = tape.constant(second_shape, uniform_values(second_shape, 2));
  if (test.pass == Pass::gradient) backward_from(y, second);
  if (test.pass == Pass::train) {
    if (!y.needs_gradient()) throw InputError("{}: there are no weights to train", test.text);
    optimiser_.emplace(weights, UpdateRule{.clip_norm = gated != nullptr ? 1.0F : 0.0F}, Schedule{})
        .minimise(tape, gated != nullptr ? gated->loss(tape, y, second, 0.2F, 0.05F)
                                         : masked_loss(tape, LossKind::mse, y, second));
  }
  kernels = tape.take_kernels();
  if (kernels.empty()) throw InputError("{}: there is nothing to compute", test.text);

  x = input.view();
  given = second.view();
  outputs["y"] = y.view();
  if (test.pass == Pass::gradient) outputs["dx"] = input.within(input.storage()->gradient);
  for (const auto& [name, parameter] : network.parameters.named()) {
    if (test.pass == Pass::infer || !parameter.trained) continue;
    const Shape& shape = parameter.shape;
    outputs["d " + name] = {weights.gradients() + parameter.offset, shape.rows(), shape.channels, shape.channels};
  }
  for (const auto& [name, view] : outputs)
    device.copy(view.data, std::vector<float>(view.size(), NAN).data(), view.size() * sizeof(float));
}

// The same windows at each step, since the cursor is not the one that Advance moves.
Tensor Problem::gathered(const Tensor& windows) {
  const Shape& shape = windows.shape();
  std::vector<int> starts(shape.batch);
  for (int b = 0; b < shape.batch; ++b) starts[b] = b * shape.time;
  Tensor batch = tape.result(shape);
  tape.run(Gather{windows.view(), tape.memory().upload<int>(starts), tape.memory().zeros<int>(1), shape.batch,
                  shape.time, 0, false, batch.view().data});
  return batch;
}

// A stand-in for a loss, whose rule finds y's gradient already in place, so that no kernel is spent on making it.
void Problem::backward_from(const Tensor& y, const Tensor& dy) {
  y.storage()->gradient = dy.view().data;
  y.storage()->keep = true;
  const Tensor loss = tape.result({}, {y});
  std::vector<Kernel> forward = tape.take_kernels();
  tape.on_backward(loss, [&](const View& /*d_loss*/) {
    tape.take_kernels();  // Drops the one that sets d_loss.
    for (const Kernel& kernel : forward) tape.run(kernel);
    tape.gradient(y);
  });
  tape.backward(loss);
}

Results Problem::results() const {
  Results results;
  for (const auto& [name, view] : outputs) results[name] = device.download(view.data, view.size());
  return results;
}

Arrays Problem::operands() const {
  const int batch = test.input().batch;
  Arrays arrays = weights.layout().save();
  for (const auto& [name, view] : {std::pair("x", x), std::pair("given", given)})
    arrays[name] = {{batch, view.rows / batch, view.columns}, device.download(view.data, view.size())};
  return arrays;
}

double Problem::flops() const {
  double sum = 0;
  for (const Kernel& kernel : kernels) sum += flops_of(kernel);
  return sum;
}

double Problem::bytes() const {
  // A gradient pass has a gradient for each value. A step has those of the weights, and Adam's two moments.
  const int ends = test.pass == Pass::gradient ? 2 : 1;
  const int copies = test.pass == Pass::train ? 4 : ends;
  return sizeof(float) * (1.0 * ends * (x.size() + given.size()) + 1.0 * copies * weights.layout().trained_size());
}

}  // namespace wattsplit::bench
