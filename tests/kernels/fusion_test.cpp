// Fusing kernels must change no result, whatever the network.

#include <fmt/core.h>

#include "kernels/operands.h"
#include "tests/kernels/steps.h"

namespace wattsplit {
namespace {

/// Smooth activations only, since the CPU and a GPU may put a value on different sides of a ReLU's kink.
Layer random_layer(Parameters& parameters, const std::string& name, int& width, Random& random) {
  const auto pick = [&](std::initializer_list<int> choices) {
    return choices.begin()[random.below(std::ssize(choices))];
  };
  const int inputs = width, groups = inputs % 2 == 0 ? pick({1, 1, 2}) : 1;
  const int taps = pick({1, 2, 3, 5}), dilation = pick({1, 1, 3, 40});
  const auto padding = random.below(3) == 0 ? Padding::causal : Padding::same;
  const int kind = pick({0, 1, 2, 3, 4, 5});
  if (kind == 0) return dropout_layer(0.3F);
  if (kind == 1) return LstmLayer(parameters, name, inputs, width = pick({3, 8}));
  if (kind == 2) {
    width = groups * pick({3, 8, 20, 72});
    return Conv1d(parameters, name, inputs, width, taps, {Activation::tanh, 1, dilation, padding, groups});
  }
  const Conv1d conv(parameters, name, inputs, inputs, taps, {Activation::none, 1, dilation, padding, groups}, false);
  const BatchNormLayer norm(parameters, name, inputs, /*relu=*/false);
  if (kind == 3) return [=](Tape& tape, const Tensor& x) { return norm(tape, conv(tape, x), x); };
  if (kind == 4) {  // One layer twice, so that its gradients are added to.
    return [=](Tape& tape, const Tensor& x) {
      return conv(tape, activate(tape, add(tape, conv(tape, x), x), Activation::tanh));
    };
  }
  width = inputs + 1;
  return [=](Tape& tape, const Tensor& x) {
    return concatenate(tape, {slice_channels(tape, x, inputs - 1, 1), multiply(tape, norm(tape, conv(tape, x)), x)});
  };
}

struct Fusion : OnEachDevice {};
INSTANTIATE_TEST_SUITE_P(On, Fusion, testing::Values("fibers", "turing", "cuda"),
                         [](const auto& test) { return test.param; });

TEST_P(Fusion, ChangesNoStepOfARandomNetwork) {
  for (uint64_t seed = 0; seed < (device->description().find("NVIDIA") == std::string::npos ? 12 : 60); ++seed) {
    Random shapes(seed);
    const int batch = 1 + shapes.below(3), time = 8 + shapes.below(50), inputs = 2 + shapes.below(7);
    const auto build = [=](Sequential& network) {
      Random random(seed, 1);
      int width = inputs;
      for (int n = 0; n < 4; ++n)
        network.add(random_layer(network.parameters, fmt::format("layer{}", n), width, random));
      network.add(Dense(network.parameters, "head", width, 2));
    };
    expect_the_same_steps(*device, {fmt::format("seed {}", seed), {batch, time, inputs}, build});
  }
}

TEST(Overlap, AgreesWithListingEveryElement) {
  std::vector<float> memory(200);
  Random random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    const int stride = 1 + random.below(9);
    std::array<View, 2> views;
    std::array<std::set<const float*>, 2> elements;
    for (int n = 0; n < 2; ++n) {
      views[n].data = &memory[random.below(40)];
      views[n].rows = 1 + random.below(5);
      views[n].columns = 1 + random.below(views[n].stride = stride);
      for (int i = 0; i < views[n].size(); ++i)
        elements[n].insert(&views[n].at(i / views[n].columns, i % views[n].columns));
    }
    const bool shared =
        std::ranges::any_of(elements[0], [&](const float* element) { return elements[1].contains(element); });
    ASSERT_EQ(overlap(views[0], views[1]), shared) << "trial " << trial;
  }
}

}  // namespace
}  // namespace wattsplit
