#include "tests/nn/cases.h"

#include <numeric>

namespace wattsplit {
namespace {

using Values = std::vector<std::vector<float>>;

std::vector<float> draw(int64_t size, float spread, Random& random) {
  std::vector<float> values(size);
  for (float& value : values) value = random.uniform(-spread, spread);
  return values;
}

Values draw_inputs(const Case& test) {
  Random random(1);
  Values values;
  for (const Shape& shape : test.inputs) values.push_back(draw(shape.size(), test.spread, random));
  return values;
}

struct Outcome {
  Values values;  ///< The output, then each input's gradient.
  double loss;    ///< A fixed random weighting of the output, summed in double precision.
};

Outcome evaluate(Device& device, const Case& test, const Values& values, bool awkward = false, bool gradients = true) {
  Tape tape(device, {.gradients = gradients, .training = test.training, .seed = 7, .precision = test.precision});
  Tensors variables;
  for (std::size_t n = 0; n < values.size(); ++n) variables.push_back(tape.variable(test.inputs[n], values[n]));
  Tensors inputs = variables;
  if (awkward) {
    const Tensor margin = slice_channels(tape, inputs[0], 0, 1);
    inputs[0] =
        slice_channels(tape, concatenate(tape, {margin, inputs[0], margin, margin}), 1, test.inputs[0].channels);
  }
  const Tensor y = test.function(tape, inputs);
  Random random(2);
  std::vector<float> weighting = draw(y.shape().size(), 1, random);
  // Or a last bit of dy could decide which way two back ends round it.
  for (float& weight : weighting) weight = rounded(weight, test.precision);
  if (gradients) {
    const Tensor weighted = multiply(tape, y, tape.constant(y.shape(), weighting));
    Tensor loss = scale(tape, mean(tape, weighted), y.shape().size());
    // Later uses of the inputs write their gradients first, so the op under test has to add its own.
    for (std::size_t n = 0; awkward && n < inputs.size(); ++n) loss = add(tape, loss, mean(tape, inputs[n]));
    tape.backward(loss);
  }
  Outcome outcome{{tape.read(y)}};
  outcome.loss = std::transform_reduce(weighting.begin(), weighting.end(), outcome.values[0].begin(), 0.0, std::plus(),
                                       std::multiplies<double>());
  for (std::size_t n = 0; gradients && n < variables.size(); ++n)
    outcome.values.push_back(tape.read_gradient(variables[n]));
  return outcome;
}

void expect_close(const Outcome& actual, const Outcome& expected, double tolerance) {
  for (std::size_t n = 0; n < actual.values.size(); ++n) {
    EXPECT_TRUE(close(actual.values[n], expected.values[n], tolerance, 0.1))
        << (n == 0 ? "output" : "gradient " + std::to_string(n));
  }
}

}  // namespace

void check_definition(const std::vector<Case>& cases) {
  const auto device = open_reference();
  device->arena_block_bytes = 1 << 16;
  for (const Case& test : cases) {
    SCOPED_TRACE(test.name);
    const Values values = draw_inputs(test);
    const Outcome exact = evaluate(*device, test, values);
    for (std::size_t n = 0; n < values.size(); ++n) {
      std::vector<float> differences;
      for (std::size_t i = 0; i < values[n].size(); ++i) {
        constexpr float kStep = 1.0F / 1024;
        const auto loss_at = [&](float change) {
          Values changed = values;
          changed[n][i] += change;
          return evaluate(*device, test, changed, false, false).loss;
        };
        differences.push_back((loss_at(kStep) - loss_at(-kStep)) / (2 * kStep));
      }
      EXPECT_TRUE(close(exact.values[n + 1], differences, 1e-3, 1)) << "gradient " << n + 1;
    }
    if (!test.twin) continue;
    Case twin = test;
    twin.function = test.twin;
    expect_close(exact, evaluate(*device, twin, values), test.tolerance);
  }
}

void check_against_reference(Device& device, const std::vector<Case>& cases) {
  const auto reference = open_test_device("reference");
  for (const Case& test : cases) {
    SCOPED_TRACE(test.name);
    const Values values = draw_inputs(test);
    const Outcome expected = evaluate(*reference, test, values);
    expect_close(evaluate(device, test, values), expected, test.tolerance);
    expect_close(evaluate(device, test, values, false, /*gradients=*/false), expected, test.tolerance);
    SCOPED_TRACE("sliced and accumulating");
    expect_close(evaluate(device, test, values, true), evaluate(*reference, test, values, true), test.tolerance);
  }
}

void check_thread_counts(const std::vector<Case>& cases) {
  for (const Case& test : cases) {
    const Values values = draw_inputs(test);
    const Outcome alone = evaluate(*open_cpu(1), test, values);
    for (const int threads : {2, 3})
      EXPECT_TRUE(evaluate(*open_cpu(threads), test, values).values == alone.values) << test.name;
  }
}

}  // namespace wattsplit
