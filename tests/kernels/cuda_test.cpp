// What only the CUDA back end has: the rungs of its ladders, and its ways of cutting up a product.

#include <fmt/core.h>

#include "kernels/fibers/fibers.h"
#include "kernels/ladders/ladders.h"
#include "tests/nn/cases.h"

namespace wattsplit {
namespace {

Case convolution(Shape x, int out, int taps, ConvOptions options = {}) {
  const int groups = options.groups;
  return {fmt::format("{} to {}, {} taps, stride {}", x.text(), out, taps, options.stride),
          {x, {groups * taps, x.channels / groups, out / groups}, {1, 1, out}},
          [=](Tape& tape, const Tensors& in) { return conv1d(tape, in[0], in[1], in[2], options); }};
}

/// Each gradient is then written once and added to once, with nothing to spoil its alignment.
Case twice(Case test) {
  test.name += ", twice";
  test.function = [once = test.function](Tape& tape, const Tensors& in) {
    return add(tape, once(tape, in), once(tape, in));
  };
  return test;
}

Case recurrent(Shape x, int hidden, int groups, bool bidirectional) {
  const int inputs = bidirectional ? x.channels : x.channels / groups;
  return {fmt::format("{}, {} units, {} groups", x.text(), hidden, groups),
          {x, {groups, inputs, 4 * hidden}, {groups, hidden, 4 * hidden}, {1, groups, 4 * hidden}},
          [=](Tape& tape, const Tensors& in) { return lstm(tape, in[0], {in[1], in[2], in[3]}, bidirectional); },
          {},
          0.3F};
}

// Sizes of 1, and one past the edges of 16 and 64 wide tiles, a warp, and a block of 512.
std::vector<Case> cases_of_ladder(const std::string& ladder) {
  if (ladder == "dense") {
    return {convolution({1, 1, 1}, 1, 1), convolution({5, 13, 17}, 65, 1, {.activation = Activation::tanh}),
            convolution({2, 3, 6}, 9, 1, {.groups = 3}), twice(convolution({2, 33, 20}, 36, 1))};
  }
  if (ladder == "conv") {
    return {convolution({1, 2, 3}, 2, 7),
            convolution({3, 23, 5}, 17, 4, {.activation = Activation::relu}),
            convolution({2, 11, 4}, 4, 3, {.stride = 2, .dilation = 3}),
            convolution({2, 7, 4}, 3, 1, {.stride = 3}),
            convolution({2, 9, 6}, 9, 2, {.activation = Activation::softplus, .padding = Padding::causal, .groups = 3}),
            twice(convolution({2, 17, 8}, 12, 3))};
  }
  return {recurrent({1, 1, 1}, 1, 1, false), recurrent({3, 5, 4}, 9, 2, true), recurrent({2, 3, 6}, 33, 3, false),
          recurrent({1, 2, 2}, 129, 1, false)};
}

struct Ladders : testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(On, Ladders, testing::Values("fibers", "cuda"), [](const auto& test) { return test.param; });

TEST_P(Ladders, EveryRungMatchesTheReference) {
  if (GetParam() == "cuda" && count_gpus() == 0) GTEST_SKIP() << "this machine has no GPU";
  const std::vector<Rung> rungs = GetParam() == "cuda" ? rungs_on_gpu() : rungs_on_fibers();
  ASSERT_FALSE(rungs.empty());
  for (const Rung& rung : rungs) {
    SCOPED_TRACE(rung.ladder + ": " + rung.name);
    const std::unique_ptr<Device> device = guarded(rung.open());
    if (!device->offers(rung.precision)) continue;
    std::vector<Case> cases = cases_of_ladder(rung.ladder);
    for (Case& test : cases) {
      if (rung.precision != Precision::float32) test.tolerance = 2e-2;
    }
    check_against_reference(*device, cases);
  }
}

// Each shape of tile in whole quads; sums in 17 and 64 parts; an LSTM whose steps are split.
TEST_P(Ladders, ProductsMatchTheReferenceWhenSplitForALargeGpu) {
  const auto device = GetParam() == "cuda" ? open_test_device("cuda") : guarded(open_fibers({132}));
  if (!device) GTEST_SKIP() << "this machine has no GPU";
  check_against_reference(*device, {twice(convolution({1, 68, 1088}, 4, 1, {.activation = Activation::tanh})),
                                    twice(convolution({4, 68, 36}, 68, 2)), convolution({4, 1024, 4}, 4, 2),
                                    recurrent({2, 3, 4}, 260, 2, true)});
}

}  // namespace
}  // namespace wattsplit
