#include "experiments/tune/pruning.h"

#include <gmock/gmock.h>

namespace wattsplit::experiments {
namespace {

Trial trial_with(std::vector<float> curve, const char* status = "complete") {
  return {.status = status, .scores = {curve.back()}, .curve = std::move(curve)};
}

TEST(Hurdles, AreTheMedianOfTheLowestLossSoFar) {
  std::vector trials{trial_with({9, 5, 6, 4}), trial_with({9, 7, 3, 8})};
  EXPECT_THAT(hurdles_from(trials, 2), testing::IsEmpty());
  trials.push_back(trial_with({9, 8}, "stopped"));
  EXPECT_THAT(hurdles_from(trials, 2), testing::ElementsAre(testing::FieldsAre(2, 7)));
  trials.push_back(trial_with({6, 6, 5}));  // Ended by its own patience, so its best stands for later epochs too.
  EXPECT_THAT(hurdles_from(trials, 2), testing::ElementsAre(testing::FieldsAre(2, 7), testing::FieldsAre(4, 4)));
}

TEST(Repeats, GoToTheBestQuarter) {
  const std::vector trials{trial_with({1}), trial_with({2}), trial_with({3}), trial_with({4})};
  EXPECT_TRUE(deserves_repeats(9, {}));
  EXPECT_TRUE(deserves_repeats(1.5, trials));
  EXPECT_FALSE(deserves_repeats(2.5, trials));
}

}  // namespace
}  // namespace wattsplit::experiments
