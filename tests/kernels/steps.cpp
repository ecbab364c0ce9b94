#include "tests/kernels/steps.h"

#include <cmath>

#include "optim/batches.h"

namespace wattsplit {
namespace {

constexpr int kSteps = 2;

Sequential built(const StepCase& test) {
  Sequential network(3);
  test.build(network);
  return network;
}

View series_of(Tape& tape, int rows, int columns, uint64_t seed) {
  Random random(seed);
  std::vector<float> values(int64_t{rows} * columns);
  for (float& value : values) value = static_cast<float>(random.uniform());
  return tape.constant({1, rows, columns}, values).view();
}

}  // namespace

Steps::Steps(const StepCase& test, Device& device)
    : network_(built(test)),
      weights_(device, network_.parameters),
      optimiser_(weights_, test.rule, {.rate = 0.02F}),
      tape_(weights_, {.seed = 5, .precision = test.precision}) {
  const auto [batch, time, channels] = test.input;
  const Batches batches(tape_, batch, kSteps);
  std::vector<int> starts(kSteps * batch - (batch > 1 ? 1 : 0));  // The last batch is padded.
  for (int n = 0; int& start : starts) start = 3 * n++;
  const int rows = 3 * kSteps * batch + time;
  const Tensor y = network_.forward(tape_, batches.inputs(series_of(tape_, rows, channels, 1), time));
  const Tensor targets = batches.targets(series_of(tape_, rows, y.shape().channels, 2), {time, 0, y.shape().time});
  optimiser_.minimise(tape_, masked_loss(tape_, test.loss, y, targets));
  kernels = tape_.take_kernels();
  batches.load(starts);
}

std::map<std::string, std::vector<float>> Steps::run() {
  const Program step = weights_.device().compile(kernels);
  for (int n = 0; n < kSteps; ++n) step();
  const std::vector<float> after = weights_.download();
  const Parameters& parameters = network_.parameters;
  std::map<std::string, std::vector<float>> changes;
  for (const auto& [name, parameter] : parameters.named()) {
    for (int64_t i = parameters.index(parameter); i < parameters.index(parameter) + parameter.shape.size(); ++i)
      changes[name].push_back(after[i] - parameters.values()[i]);
  }
  return changes;
}

void expect_the_same_steps(Device& device, const StepCase& test, double tolerance) {
  const auto actual = Steps(test, device).run();
  for (const auto& [name, expected] : Steps(test, *open_cpu(2)).run()) {
    double error = 0, size = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      error += std::pow(actual.at(name)[i] - expected[i], 2);
      size += std::pow(expected[i], 2);
    }
    // A weight of size 1 is rounded by 6e-8.
    EXPECT_LE(std::sqrt(error), tolerance * std::sqrt(size) + 1e-7 * std::sqrt(expected.size()))
        << test.name << ": " << name;
  }
}

}  // namespace wattsplit
