#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/simulate.h"
#include "kernels/device.h"
#include "models/default/mains_channels.h"
#include "models/default/remix.h"
#include "models/defaults.h"
#include "support/json.h"
#include "tests/helpers.h"

namespace wattsplit {
namespace {

const std::vector<std::string> kLoads{"kettle", "fridge"};

/// Eight simulated days by the minute, of which the last two are the test. The fridge idles at 30 W.
Record minute_record(const std::vector<std::string>& loads = kLoads) {
  const Frame home = simulate_home({.step = kMinute, .days = 8});
  const auto rows = static_cast<int64_t>(home.grid.rows());
  Record record{{StepMatrix(rows, 1), home.grid.first_step()},
                StepMatrix(rows, static_cast<int>(loads.size())),
                std::vector(rows, Part::training)};
  for (int64_t row = 0; row < rows; ++row) {
    record.inputs.at(row, 0) = home.column("mains")[row] - home.column("heat_pump")[row] + 30;
    for (int c = 0; c < record.targets.channels; ++c)
      record.targets.at(row, c) = home.column(loads[c])[row] + (loads[c] == "fridge" ? 30.0F : 0.0F);
    if (row >= 6 * 1440) record.parts[row] = Part::test;
  }
  return record;
}

std::unique_ptr<Model> small_default(int steps, const std::vector<std::string>& loads = kLoads) {
  Json given = parse_json(R"({"type": "default", "width": 12, "blocks": 3, "members": 2, "window": 64, "floor": 20})");
  given["train"] = {{"steps", steps}, {"batch", 16}, {"learning_rate", steps > 1 ? 0.02 : 1e-9}};
  return make_model(complete_for_data(given, "small", kMinute, 8640), {{Signature::Kind::power}, 0, loads, kMinute});
}

TEST(MainsChannels, MatchTheirDefinitionAndIgnoreTheBaseLoad) {
  Random random(1);
  for (const int radius : {1, 2, 5, 8}) {
    std::vector<float> mains(40), channels(4 * (40 - 2 * radius)), raised = channels;
    for (float& watts : mains) watts = static_cast<float>(random.below(3000));
    MainsChannels{radius, 500}.write(mains, channels.data(), 4);
    for (int n = radius; n < 40 - radius; ++n) {
      const float excess = (mains[n] - *std::min_element(&mains[n - radius], &mains[n + radius] + 1)) / 500;
      const float change = (mains[n] - mains[n - 1]) / 500, *found = &channels[4 * (n - radius)];
      EXPECT_EQ(found[0], excess);
      EXPECT_EQ(found[1], change);
      EXPECT_NEAR(found[2], std::asinh(20 * excess) / 2, 1e-5);
      EXPECT_NEAR(found[3], std::asinh(20 * change) / 2, 1e-5);
    }
    for (float& watts : mains) watts -= 700;
    MainsChannels{radius, 500}.write(mains, raised.data(), 4);
    EXPECT_EQ(raised, channels);
  }
}

TEST(Labels, StandbyIsALowPlateauAndNothingElse) {
  Record record = minute_record();
  EXPECT_NEAR(find_standby(record, 1, 500), 30, 3);
  for (int row = 0; row < record.targets.steps; ++row) record.targets.at(row, 1) = static_cast<float>(row % 300);
  EXPECT_EQ(find_standby(record, 1, 500), 0);
}

TEST(Remix, LeavesTheRestOfTheMainsAsItWasAndTakesNothingFromOtherParts) {
  Record record = minute_record();
  for (int64_t row = 6 * 1440; row < record.targets.steps; ++row) record.targets.at(row, 0) = 1e6;
  LabelledHome home{&record.inputs, record.inputs.values, {}, std::vector<int>(6 * 1440)};
  std::iota(home.rows.begin(), home.rows.end(), 0);
  for (int load = 0; load < 2; ++load) home.loads.push_back(make_labels(record, Part::training, load, 0, 500));
  const Remixer remixer({home}, {.swap = 1, .focus = 0.5, .rescale = 1.5, .stretch = 1.5}, kMinute, 500);
  Random random(2);
  int changed = 0;
  for (int n = 0; n < 200; ++n) {
    const Excerpt mixed = remixer.draw(300, random), metered = cut_excerpt(home, mixed.first_row, 300);
    changed += mixed.mains != metered.mains ? 1 : 0;
    for (int step = 0; step < 300; ++step) {
      const auto rest = [&](const Excerpt& one) { return one.mains[step] - one.loads[0][step] - one.loads[1][step]; };
      const int64_t row = mixed.first_row + step;
      ASSERT_EQ(std::isnan(rest(mixed)), row < 0 || row >= 6 * 1440);
      if (std::isnan(rest(mixed))) continue;
      ASSERT_NEAR(rest(mixed), rest(metered), 0.01);
      ASSERT_LT(mixed.loads[0][step], 1e4);
    }
  }
  EXPECT_EQ(changed, 200);
}

class TrainedDefault : public testing::Test {
 protected:
  static const Model& model() {
    static const std::unique_ptr<Model> kModel = [] {
      auto trained = small_default(600);
      const Record record = minute_record();
      trained->fit({&record, 1}, {open_cpu(1).get()}, {});
      return trained;
    }();
    return *kModel;
  }

  StepMatrix predict(const Model& with) const { return with.predict(record_.inputs, test_, {device_.get()}); }

  Record record_ = minute_record();
  Rows test_{6 * 1440, 8 * 1440};
  std::unique_ptr<Device> device_ = open_cpu(1);
};

TEST_F(TrainedDefault, FindsBothLoadsWithTheirStandby) {
  const StepMatrix watts = predict(model());
  for (int load = 0; load < 2; ++load) {
    double error = 0, energy = 0;
    for (int64_t row = 0; row < watts.steps; ++row) {
      error += std::abs(watts.at(row, load) - record_.targets.at(test_.begin + row, load));
      energy += record_.targets.at(test_.begin + row, load);
    }
    EXPECT_LT(error, 0.4 * energy) << kLoads[load];
  }
}

TEST_F(TrainedDefault, LoadsNeverSumToMoreThanTheMains) {
  Random random(3);
  for (float& watts : record_.inputs.values)
    watts = random.uniform() < 0.1 ? static_cast<float>(random.uniform(-20, 40)) : watts;
  const StepMatrix watts = predict(model());
  for (int64_t row = 0; row < watts.steps; ++row) {
    ASSERT_GE(std::min(watts.at(row, 0), watts.at(row, 1)), 0);
    ASSERT_LE(double{watts.at(row, 0)} + watts.at(row, 1), std::max(0.0F, record_.inputs.at(test_.begin + row, 0)));
  }
}

TEST_F(TrainedDefault, AStepDependsOnNothingBeyondItsReach) {
  const int64_t row = test_.begin + 1000;
  const Reach reach = model().reach().value_or(Reach{});
  const float before = predict(model()).at(1000, 1);
  for (int64_t other = 0; other < record_.inputs.steps; ++other) {
    if (other < row - reach.before || other > row + reach.after) record_.inputs.at(other, 0) = -5000;
  }
  EXPECT_EQ(model().predict(record_.inputs, {row, row + 1}, {device_.get()}).at(0, 1), before);
}

// One step at a tiny rate leaves the weights as they were, but for batch norm's running statistics.
TEST_F(TrainedDefault, FineTuningMatchesLoadsByName) {
  const std::vector<std::string> loads{"dishwasher", "fridge", "kettle"};
  const Record record = minute_record(loads);
  const StartingPoint start{model().save(), kLoads};
  const auto tuned = small_default(1, loads);
  tuned->fit({&record, 1}, {device_.get()}, {.start = &start});
  const std::vector<float> old = start.arrays.at("gate.weights").values, now = tuned->save().at("gate.weights").values;
  for (std::size_t row = 0; row < old.size() / 2; ++row) {
    EXPECT_NEAR(now[3 * row + 1], old[2 * row + 1], 1e-6);
    EXPECT_NEAR(now[3 * row + 2], old[2 * row], 1e-6);
  }
  EXPECT_EQ(tuned->save().at("scaler.inputs").values, start.arrays.at("scaler.inputs").values);
}

}  // namespace
}  // namespace wattsplit
