#include "optim/trainer.h"

#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>

#include "nn/layers.h"
#include "tests/devices.h"

namespace {
std::atomic<int64_t> allocations = 0;
}

// Counts the program's allocations, for the test that a step makes none.
void* operator new(std::size_t bytes) {
  ++allocations;
  return std::malloc(bytes);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace wattsplit {
namespace {

constexpr int kWindow = 6;
constexpr int kRows = 120;

/// Learning to repeat a random series one step late, with a network that has every kind of layer.
struct Task {
  Arena memory;
  Sequential network{1};
  Examples training;
  Examples validation;

  explicit Task(Device& device, float validation_sign = 1) : memory(device) {
    network.add(ConvBlock(network.parameters, "conv", 1, 6, 3));
    network.add(BiLstm(network.parameters, "lstm", 6, 5));
    network.add(dropout_layer(0.1F));
    network.add(Dense(network.parameters, "head", 10, 1));
    Random random(2);
    std::vector<float> x(kRows), y(kRows, NAN);
    for (int t = 0; t < kRows; ++t) {
      x[t] = random.normal();
      if (t % kWindow != 0) y[t] = x[t - 1] * (t < 90 ? 1 : validation_sign);
    }
    training = validation = {{memory.upload<float>(x), kRows, 1, 1}, {memory.upload<float>(y), kRows, 1, 1}};
    for (int start = 0; start < kRows; start += kWindow) (start < 90 ? training : validation).starts.push_back(start);
  }

  Trainer trainer(Device& device, const TrainingOptions& options) {
    return {network, device, {kWindow, 0, kWindow}, training, validation, options};
  }
};

const TrainingOptions kShort{.schedule = {.rate = 0.03F}, .batch = 4, .epochs = 12, .seed = 3};

WATTSPLIT_ON_EACH_DEVICE(Training);

TEST_P(Training, LearnsAndFollowsTheReference) {
  const auto losses_on = [](Device& where) {
    Task task(where);
    Trainer trainer = task.trainer(where, kShort);
    trainer.run();
    std::vector<float> losses;
    for (const EpochLoss& loss : trainer.history()) losses.insert(losses.end(), {loss.training, loss.validation});
    return losses;
  };
  const std::vector<float> losses = losses_on(*device);
  EXPECT_LT(losses.back(), losses[1] / 3);
  EXPECT_TRUE(close(losses, losses_on(*open_reference()), 1e-3));
}

TEST_P(Training, GoesOnFromACheckpointWithTheSameBits) {
  TrainingOptions options = kShort;
  options.epochs = 5;
  options.epoch_steps = 3;
  options.schedule.shape = Schedule::Shape::cosine;
  Task whole(*device), resumed(*device);
  Arrays checkpoint;
  whole.trainer(*device, options).run([&](const Trainer& trainer) {
    if (trainer.between_epochs() && trainer.history().size() == 2) checkpoint = trainer.checkpoint();
    return true;
  });
  Trainer second = resumed.trainer(*device, options);
  second.restore(checkpoint);
  EXPECT_EQ(second.steps_done(), 6);
  second.run();
  EXPECT_EQ(resumed.network.parameters.values(), whole.network.parameters.values());
}

TEST_P(Training, NamesTheStepAtWhichTheLossTurnsNan) {
  Task task(*device);
  Trainer trainer =
      task.trainer(*device, {.rule = {.kind = UpdateRule::Kind::sgd}, .schedule = {.rate = 1e30F}, .batch = 4});
  EXPECT_THAT([&] { trainer.run(); }, testing::ThrowsMessage<Diverged>(testing::HasSubstr("at step 2")));
}

TEST(Trainer, StopsEarlyAndRestoresTheBestWeights) {
  const auto device = open_cpu(1);
  Task task(*device, -1);  // What training teaches is wrong for validation, which so gets worse.
  TrainingOptions options = kShort;
  options.patience = 3;
  Trainer trainer = task.trainer(*device, options);
  std::vector<std::vector<float>> weights;
  trainer.run([&](const Trainer& now) {
    if (now.between_epochs()) weights.push_back(now.checkpoint().at("weights").values);
    return true;
  });
  const auto best = std::ranges::min_element(trainer.history(), {}, &EpochLoss::validation) - trainer.history().begin();
  EXPECT_EQ(std::ssize(trainer.history()), best + 1 + 3);
  EXPECT_EQ(task.network.parameters.values(), weights.at(best));
}

TEST(Trainer, MakesExactlyTheStepsAskedFor) {
  const auto device = open_cpu(1);
  Task task(*device, -1);
  Trainer trainer = task.trainer(*device, {.batch = 4, .patience = 1, .steps = 18});
  trainer.run();
  EXPECT_EQ(trainer.steps_done(), 18);
  EXPECT_EQ(trainer.kept_epoch(), 5);
}

TEST(Trainer, AllocatesNothingBetweenTheStepsOfAnEpoch) {
  const auto device = open_cpu(2);
  Task task(*device);
  std::array<int64_t, 6> counts{};
  task.trainer(*device, {.batch = 4, .steps = 4}).run([&](const Trainer& trainer) {
    if (!trainer.between_epochs()) counts.at(trainer.steps_done()) = allocations;
    return true;
  });
  EXPECT_GT(counts[1], 0);
  EXPECT_EQ(counts[4], counts[1]);
}

TEST_P(Training, GathersWindowsAndBlanksThePaddingsTargets) {
  Tape tape(*device, {});
  const Tensor series = tape.constant({1, 5, 2}, std::vector<float>{0, 1, 10, 11, 20, 21, 30, 31, 40, 41});
  const Batches batches(tape, 2, 2);
  const Tensor inputs = batches.inputs(series.view(), 2), targets = batches.targets(series.view(), {2, 1, 1});
  tape.run(Advance{tape.progress()});
  const Program next = tape.compile();
  ASSERT_EQ(batches.load(std::vector{3, 0, 1}), 2);
  next();
  EXPECT_THAT(tape.read(inputs), testing::ElementsAre(30, 31, 40, 41, 0, 1, 10, 11));
  next();
  EXPECT_THAT(tape.read(inputs), testing::ElementsAre(10, 11, 20, 21, 30, 31, 40, 41));
  EXPECT_THAT(tape.read(targets), testing::ElementsAre(20, 21, testing::IsNan(), testing::IsNan()));
}

}  // namespace
}  // namespace wattsplit
