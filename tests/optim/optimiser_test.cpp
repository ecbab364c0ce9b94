#include "optim/optimiser.h"

#include "tests/devices.h"

namespace wattsplit {
namespace {

using Kind = UpdateRule::Kind;

/// The weights after some steps on the loss mean(w²), whose gradient is 2w / size.
std::vector<float> descend(Device& device, const std::vector<float>& start, const UpdateRule& rule,
                           const Schedule& schedule, int steps) {
  Parameters parameters(0);
  const Parameter w = parameters.add("w", {1, 1, static_cast<int>(start.size())}, start);
  Weights weights(device, parameters);
  Optimiser optimiser(weights, rule, schedule);
  Tape tape(weights, {});
  optimiser.minimise(tape, masked_loss(tape, LossKind::mse, tape.parameter(w),
                                       tape.constant(w.shape, std::vector<float>(start.size()))));
  const Program step = tape.compile();
  for (int n = 0; n < steps; ++n) step();
  return tape.read(tape.parameter(w));
}

WATTSPLIT_ON_EACH_DEVICE(Optimisers);

// From w = 1 at a rate of 0.1, worked by hand from the rules' definitions.
TEST_P(Optimisers, TakeTheTextbookSteps) {
  const auto after = [&](const UpdateRule& rule, int steps) {
    return descend(*device, {1}, rule, {.rate = 0.1F}, steps)[0];
  };
  EXPECT_NEAR(after({.kind = Kind::sgd, .momentum = 0}, 2), 0.64, 1e-6);
  EXPECT_NEAR(after({.kind = Kind::sgd, .momentum = 0.5F}, 2), 0.8 - 0.1 * (1 + 1.6), 1e-6);
  EXPECT_NEAR(after({.kind = Kind::sgd, .momentum = 0.5F, .nesterov = true}, 2), 0.7 - 0.1 * (1.4 + 0.5 * 2.4), 1e-6);
  EXPECT_NEAR(after({.kind = Kind::sgd, .weight_decay = 0.5F}, 1), 0.75, 1e-6);
  EXPECT_NEAR(after({.kind = Kind::sgd, .clip_norm = 0.5F}, 1), 0.95, 1e-6);
  EXPECT_NEAR(after({.kind = Kind::sgd, .clip_norm = 5}, 1), 0.8, 1e-6);
  EXPECT_NEAR(after({.kind = Kind::adam, .weight_decay = 0.5F}, 1), 0.9, 1e-6);
  EXPECT_NEAR(after({.kind = Kind::adamw, .weight_decay = 0.5F}, 1), 0.85, 1e-6);
}

TEST_P(Optimisers, MatchTheReference) {
  Random random(1);
  std::vector<float> start(20'011);
  for (float& value : start) value = random.normal();
  for (const Kind kind : {Kind::sgd, Kind::adam, Kind::adamw}) {
    const UpdateRule rule{.kind = kind, .nesterov = true, .weight_decay = 0.01F, .clip_norm = 0.01F};
    const Schedule schedule{Schedule::Shape::one_cycle, 0.05F, 0.1F, 5};
    EXPECT_TRUE(
        close(descend(*device, start, rule, schedule, 5), descend(*open_reference(), start, rule, schedule, 5), 1e-6));
  }
}

// Threads share out each array on its own, in runs that may straddle two arrays.
TEST(Updates, ReachEachWeightOnceOnAnyNumberOfThreads) {
  Parameters parameters(0);
  std::vector<Parameter> arrays;
  for (const int size : {5, 70'001, 2048, 17, 3000, 60'000, 1})
    arrays.push_back(parameters.add(std::to_string(size), {1, 1, size}, 1.0F));
  const auto after_a_step = [&](Device& device) {
    Weights weights(device, parameters);
    Optimiser optimiser(weights, {.weight_decay = 0.01F, .clip_norm = 0.001F}, {.rate = 0.1F});
    Tape tape(weights, {});
    std::vector<Tensor> all;
    all.reserve(arrays.size());
    for (const Parameter& array : arrays) all.push_back(tape.parameter(array));
    const Tensor w = concatenate(tape, all);
    optimiser.minimise(
        tape, masked_loss(tape, LossKind::mse, w, tape.constant(w.shape(), std::vector<float>(w.shape().size()))));
    tape.compile()();
    return weights.download();
  };
  const std::vector<float> alone = after_a_step(*open_cpu(1));
  EXPECT_TRUE(close(alone, after_a_step(*open_reference()), 1e-6));
  for (const int threads : {2, 3}) EXPECT_TRUE(after_a_step(*open_cpu(threads)) == alone) << threads;
}

TEST(Schedules, PassThroughTheirLandmarks) {
  using Curve = Schedule::Shape;
  const auto rates = [](Curve shape, float decay = 0) {
    const Schedule schedule{shape, 1, decay, 100};
    return std::vector{schedule.at(0), schedule.at(30), schedule.at(50), schedule.at(100)};
  };
  EXPECT_TRUE(close(rates(Curve::constant, 0.1F), std::vector<float>{1, 0.25F, 1 / 6.0F, 1 / 11.0F}, 1e-6));
  EXPECT_TRUE(close(rates(Curve::cosine), std::vector<float>{1, 0.793893F, 0.5F, 0}, 1e-5));
  EXPECT_TRUE(close(rates(Curve::one_cycle), std::vector<float>{0.04F, 1, 0.811745F, 0}, 1e-5));
  EXPECT_TRUE(close(rates(Curve::step), std::vector<float>{1, 1, 0.1F, 0.01F}, 1e-6));
}

}  // namespace
}  // namespace wattsplit
