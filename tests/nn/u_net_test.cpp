#include "nn/u_net.h"

#include "tests/nn/cases.h"

namespace wattsplit {
namespace {

std::vector<Case> along_time_cases(const std::vector<Shape>& shapes) {
  std::vector<Case> cases;
  cases.reserve(shapes.size());
  for (const Shape& shape : shapes) {
    cases.push_back({"times its mean " + shape.text(), {shape}, [=](Tape& tape, const Tensors& in) {
                       return multiply(tape, in[0], repeat_over_time(tape, mean_over_time(tape, in[0]), shape.time));
                     }});
  }
  return cases;
}

WATTSPLIT_CHECK_OP(AlongTime, along_time_cases({{1, 1, 1}, {3, 4, 5}}), along_time_cases({{3, 29, 67}, {2, 1031, 7}}))

TEST_P(AlongTime, EachSeriesHasItsOwnMean) {
  Tape tape(*device, {});
  const Tensor x = tape.constant({2, 2, 2}, std::vector<float>{1, 10, 3, 30, 5, 0, 7, -2});
  EXPECT_EQ(tape.read(repeat_over_time(tape, mean_over_time(tape, x), 2)),
            (std::vector<float>{2, 20, 2, 20, 6, -1, 6, -1}));
}

TEST_P(AlongTime, NoGradientPassesAStop) {
  Tape tape(*device, {});
  const Tensor x = tape.variable({1, 1, 1}, std::vector<float>{3});
  tape.backward(multiply(tape, x, stop_gradient(tape, x)));
  EXPECT_EQ(tape.read_gradient(x), std::vector<float>{3});
}

TEST(UNet, AnInputChangesTheOutputsWithinItsReachAndNoOthers) {
  const std::vector<UNet::Level> levels{{1, 16, {1}, {2}}, {2, 16, {1, 2}, {1}}, {3, 16, {1}, {}}};
  constexpr int kSteps = 120;
  Parameters parameters(1);
  const UNet network(parameters, 1, levels, [](Tape&, const Tensor& x) { return x; });
  const auto device = open_cpu(1);
  Weights weights(*device, parameters);
  const auto outputs = [&](const std::vector<float>& inputs) {
    Tape tape(weights, Tape::kInference);
    return tape.read(network(tape, tape.constant({1, kSteps, 1}, inputs)));
  };
  const std::vector<float> before = outputs(std::vector<float>(kSteps, 1));
  int furthest = 0;
  for (int changed = 60; changed < 60 + UNet::stride(levels); ++changed) {
    std::vector<float> inputs(kSteps, 1);
    inputs[changed] = 1000;
    const std::vector<float> after = outputs(inputs);
    for (int n = 0; n < std::ssize(after); ++n)
      furthest = std::max(furthest, after[n] != before[n] ? std::abs(n / 16 - changed) : 0);
  }
  EXPECT_EQ(furthest, UNet::reach(levels));
}

}  // namespace
}  // namespace wattsplit
