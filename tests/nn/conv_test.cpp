#include <fmt/core.h>

#include "tests/nn/cases.h"

namespace wattsplit {
namespace {

Case conv(Shape x, int out, int taps, ConvOptions options = {}) {
  const int groups = options.groups;
  return {
      fmt::format("{} to {}, {} taps, stride {}, dilation {}", x.text(), out, taps, options.stride, options.dilation),
      {x, {groups * taps, x.channels / groups, out / groups}, {1, 1, out}},
      [=](Tape& tape, const Tensors& in) { return conv1d(tape, in[0], in[1], in[2], options); }};
}

Case transposed(Shape x, int out) {
  return {"transposed " + x.text(), {x, {1, out, x.channels}, {1, 1, out}}, [](Tape& tape, const Tensors& in) {
            return dense_transposed(tape, in[0], in[1], in[2], Activation::sigmoid);
          }};
}

const std::vector<Case> kSmallConvs{
    conv({1, 1, 1}, 1, 1),
    conv({2, 7, 3}, 5, 3, {.activation = Activation::relu}),
    conv({2, 5, 2}, 3, 4, {.activation = Activation::tanh}),
    conv({2, 11, 4}, 4, 3, {.stride = 2, .dilation = 3}),
    conv({1, 13, 1}, 2, 2, {.activation = Activation::softplus, .stride = 3, .padding = Padding::valid}),
    conv({3, 5, 2}, 1, 3, {.activation = Activation::sigmoid, .dilation = 2, .padding = Padding::causal}),
    conv({1, 2, 3}, 2, 7),
    conv({2, 3, 6}, 9, 2, {.groups = 3}),
    transposed({2, 3, 5}, 7),
    {"tied",
     {{2, 3, 5}, {1, 5, 3}},
     [](Tape& tape, const Tensors& in) {
       return dense_transposed(tape, conv1d(tape, in[0], in[1], {}), in[1], {}, Activation::none);
     }},
};

// One past each edge: 8 × 48 register tiles and 64 × 256 × 384 blocks on the CPU, 32 and 64 wide tiles on the GPU, and
// the depths at which both split a sum.
const std::vector<Case> kLargeConvs{
    conv({1, 9, 17}, 49, 1),
    conv({5, 13, 257}, 33, 1),
    conv({1, 3, 7}, 385, 1),
    conv({3, 43, 20}, 68, 5, {.dilation = 2}),
    conv({11, 97, 3}, 5, 3, {.stride = 2}),
    conv({2, 33, 61}, 7, 5),
    conv({9, 67, 40}, 5, 1, {.groups = 5}),
    conv({2, 1, 1031}, 131, 1),
    conv({17, 1, 290}, 401, 1, {.activation = Activation::tanh}),
    conv({3, 1, 53}, 2051, 1),
    conv({65, 1, 17}, 1153, 1),
    transposed({5, 13, 67}, 389),
    transposed({3, 1, 150}, 300),
};

WATTSPLIT_CHECK_OP(Conv, kSmallConvs, kLargeConvs)

// The CPU reads windows in place, in pieces that end at the padding, at a tap and at a block's edge.
std::vector<Case> drawn_convs() {
  Random random(3);
  const auto up_to = [&](int most) { return static_cast<int>(std::pow(most + 1, random.uniform())); };
  std::vector<Case> cases{conv({2, 19, 300}, 20, 3, {.dilation = 5}), conv({3, 40, 128}, 17, 3, {.dilation = 64})};
  while (cases.size() < 40) {
    const ConvOptions options{.stride = random.below(4) == 0 ? 1 + up_to(3) : 1,
                              .dilation = up_to(40),
                              .padding = static_cast<Padding>(random.below(3)),
                              .groups = up_to(2)};
    const Shape x{up_to(5), 4 + up_to(150), options.groups * up_to(100)};
    const int out = options.groups * up_to(100), taps = up_to(7);
    if (options.output_steps(x.time, taps) > 0 && x.size() * out * taps < 2e6)
      cases.push_back(conv(x, out, taps, options));
  }
  return cases;
}

TEST_P(Conv, MatchesTheReferenceOnDrawnShapes) { check_against_reference(*device, drawn_convs()); }

// With few filters the CPU lays the sequences end to end, and takes that line in stretches, which threads share.
const std::vector<Case> kNarrowConvs{
    conv({7, 301, 3}, 2, 4, {.activation = Activation::tanh}),
    conv({41, 23, 8}, 8, 3, {.dilation = 16}),
    conv({3, 500, 5}, 3, 3, {.dilation = 128, .padding = Padding::causal}),
    conv({30, 70, 6}, 1, 5, {.dilation = 3, .padding = Padding::valid}),
    conv({40, 9, 2}, 2, 2, {.dilation = 30}),  // Both taps see only padding.
    conv({5, 131, 34}, 34, 3, {.groups = 2}),
    conv({9, 200, 160}, 1, 1),
    transposed({4, 170, 50}, 3),
};

TEST(NarrowConv, MatchesTheReferenceOnEachInstructionSet) {
  for (const char* name : {"cpu", "avx2", "portable"}) {
    SCOPED_TRACE(name);
    if (const auto device = open_test_device(name)) check_against_reference(*device, kNarrowConvs);
  }
}

TEST(NarrowConv, GivesTheSameBitsOnAnyThreads) { check_thread_counts(kNarrowConvs); }

std::vector<float> convolve(const std::vector<float>& taps, const ConvOptions& options) {
  const auto device = open_reference();
  Tape tape(*device, {});
  const Tensor x = tape.constant({1, 5, 1}, std::vector<float>{1, 2, 3, 4, 5});
  return tape.read(conv1d(tape, x, tape.constant({static_cast<int>(taps.size()), 1, 1}, taps), {}, options));
}

// Powers of ten as taps spell out which inputs each output saw.
TEST(ConvPadding, FollowsKeras) {
  using Steps = std::vector<float>;
  EXPECT_EQ(convolve({100, 10, 1}, {}), (Steps{12, 123, 234, 345, 450}));
  EXPECT_EQ(convolve({1000, 100, 10, 1}, {}), (Steps{123, 1234, 2345, 3450, 4500}));
  EXPECT_EQ(convolve({100, 10, 1}, {.stride = 2}), (Steps{12, 234, 450}));
  EXPECT_EQ(convolve({10, 1}, {.stride = 2}), (Steps{12, 34, 50}));
  EXPECT_EQ(convolve({10, 1}, {.dilation = 3, .padding = Padding::valid}), (Steps{14, 25}));
  EXPECT_EQ(convolve({10, 1}, {.dilation = 2, .padding = Padding::causal}), (Steps{1, 2, 13, 24, 35}));
  EXPECT_THROW(convolve({1, 1}, {.dilation = 5, .padding = Padding::valid}), std::invalid_argument);
}

}  // namespace
}  // namespace wattsplit
