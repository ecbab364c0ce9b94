#include <algorithm>
#include <numeric>

#include "tests/nn/cases.h"

namespace wattsplit {
namespace {

std::vector<Case> elementwise_cases(const std::vector<Shape>& shapes) {
  std::vector<Case> cases;
  for (const Shape& shape : shapes) {
    const auto declare = [&](const std::string& name, const std::function<Tensor(Tape&, const Tensors&)>& function) {
      cases.push_back({name + " " + shape.text(), {shape, shape}, function, {}, 3});
    };
    declare("add", [](Tape& tape, const Tensors& in) { return add(tape, in[0], scale(tape, in[1], -0.5F)); });
    declare("square",
            [](Tape& tape, const Tensors& in) { return subtract(tape, multiply(tape, in[0], in[0]), in[1]); });
    declare("dropout",
            [](Tape& tape, const Tensors& in) { return dropout(tape, mask_noise(tape, in[0], 0.2F), 0.3F); });
    declare("gaussian", [](Tape& tape, const Tensors& in) { return gaussian_noise(tape, in[0], 0.7F); });
    declare("overlapping slices", [=](Tape& tape, const Tensors& in) {
      const Tensor both = concatenate(tape, in);
      return multiply(tape, slice_channels(tape, both, 0, shape.channels),
                      slice_channels(tape, both, shape.channels / 2, shape.channels));
    });
    declare("reshape", [=](Tape& tape, const Tensors& in) {
      return slice_channels(tape, reshape(tape, in[0], {shape.batch, shape.channels, shape.time}), shape.time - 1, 1);
    });
    for (const Activation activation :
         {Activation::relu, Activation::sigmoid, Activation::tanh, Activation::softplus}) {
      declare("activation", [=](Tape& tape, const Tensors& in) { return activate(tape, in[0], activation); });
    }
  }
  return cases;
}

WATTSPLIT_CHECK_OP(Elements, elementwise_cases({{1, 1, 1}, {2, 3, 5}}), elementwise_cases({{3, 29, 67}, {1, 2, 2053}}))

TEST_P(Elements, ActivationsSaturateAndLetNanThrough) {
  Tape tape(*device, {});
  const Tensor x = tape.constant({1, 1, 3}, std::vector<float>{-1e30F, 200, NAN});
  const std::map<Activation, std::vector<float>> expected{{Activation::relu, {0, 200}},
                                                          {Activation::sigmoid, {0, 1}},
                                                          {Activation::tanh, {-1, 1}},
                                                          {Activation::softplus, {0, 200}}};
  for (const auto& [activation, values] : expected) {
    const std::vector<float> y = tape.read(activate(tape, x, activation));
    EXPECT_TRUE(close(std::span(y).first(2), values, 1e-6));
    EXPECT_TRUE(std::isnan(y[2]));
  }
}

TEST_P(Elements, NoiseHasItsDistributionAndChangesWithEachStep) {
  constexpr int kCount = 40'000;
  Tape tape(*device, {.seed = 3});
  const Tensor ones = tape.constant({1, 1, kCount}, std::vector<float>(kCount, 1));
  const Tensor dropped = dropout(tape, ones, 0.25F);
  const Tensor noisy = gaussian_noise(tape, ones, 2);
  tape.run(Advance{tape.progress()});
  const Program step = tape.compile();
  step();
  const std::vector<float> first = tape.read(dropped);
  EXPECT_NEAR(std::ranges::count(first, 0.0F), kCount / 4.0, 400);
  EXPECT_FLOAT_EQ(std::ranges::max(first), 1 / 0.75F);
  const std::vector<float> normal = tape.read(noisy);
  EXPECT_NEAR(std::reduce(normal.begin(), normal.end()) / kCount, 1, 0.05);
  EXPECT_NEAR(std::inner_product(normal.begin(), normal.end(), normal.begin(), 0.0) / kCount, 5, 0.15);
  step();
  EXPECT_NE(tape.read(dropped), first);
}

TEST(Comparison, FailsOnNan) {
  const std::vector<float> one{1}, nan{NAN}, infinity{INFINITY};
  EXPECT_TRUE(close(one, one, 0));
  EXPECT_FALSE(close(nan, one, 1e9));
  EXPECT_FALSE(close(one, nan, 1e9));
  EXPECT_FALSE(close(nan, nan, 1e9));
  EXPECT_FALSE(close(one, infinity, 1e9));
}

TEST(Ops, NameThemselvesAndTheShapesThatTheyRefuse) {
  const auto device = open_reference();
  Tape tape(*device, {});
  try {
    add(tape, tape.result({1, 2, 3}), tape.result({1, 3, 2}));
    FAIL();
  } catch (const std::invalid_argument& error) {
    EXPECT_STREQ(error.what(), "add: the shapes [1, 2, 3] and [1, 3, 2] differ");
  }
}

}  // namespace
}  // namespace wattsplit
