// What every baseline promises: which steps it learns from, what a row's value depends on, and what `load` refuses.

#include <algorithm>
#include <cmath>
#include <ostream>

#include "models/classical/classical.h"
#include "support/json.h"
#include "support/random.h"
#include "tests/helpers.h"

namespace wattsplit {
namespace {

using Kind = Signature::Kind;

constexpr int64_t kSteps = 6000;
constexpr int64_t kTraining = 2000;
constexpr Rows kAll{0, kSteps};

struct Baseline {
  const char* name;
  decltype(&make_knn) make;
  const char* settings;
};

void PrintTo(const Baseline& baseline, std::ostream* out) { *out << baseline.name; }

constexpr Baseline kKnn{"knn", make_knn, R"({"window": 3, "neighbours": 5})"};
constexpr Baseline kForest{"forest", make_random_forest,
                           R"({"window": 3, "trees": 6, "max_depth": 0, "min_leaf": 1, "max_samples": 1500})"};

/// Loads of 1000 W and 200 W that switch at random, over a little noise.
Record two_loads() {
  Record home{{StepMatrix(kSteps, 1), -3000}, StepMatrix(kSteps, 2), std::vector(kSteps, Part::validation)};
  std::fill_n(home.parts.begin(), kTraining, Part::training);
  Random random(0);
  bool heater = false;
  bool fridge = false;
  for (int64_t t = 0; t < kSteps; ++t) {
    heater = heater != (random.uniform() < 0.1);
    fridge = fridge != (random.uniform() < 0.1);
    home.targets.at(t, 0) = heater ? 1000 : 0;
    home.targets.at(t, 1) = fridge ? 200 : 0;
    home.inputs.at(t, 0) = home.targets.at(t, 0) + home.targets.at(t, 1) + random.uniform(0, 20);
  }
  return home;
}

std::unique_ptr<Model> make(const Baseline& baseline, const std::vector<Kind>& inputs = {Kind::power}) {
  return baseline.make(parse_json(baseline.settings), {inputs, 0, {"heater", "fridge"}});
}

std::unique_ptr<Model> fitted(const Baseline& baseline, const Record& home, int threads = 1) {
  auto model = make(baseline);
  model->fit({&home, 1}, {.threads = threads}, {});
  return model;
}

double held_out_error(const Model& model, const Record& home) {
  const StepMatrix watts = model.predict(home.inputs, {kTraining, kSteps}, {});
  double sum = 0;
  for (int64_t i = 0; i < std::ssize(watts.values); ++i) {
    sum += std::abs(watts.values[i] - home.targets.values[2 * kTraining + i]);
  }
  return sum / static_cast<double>(watts.values.size());
}

std::vector<float> slice(const StepMatrix& matrix, const Rows& rows) {
  return {matrix.values.begin() + rows.begin * matrix.channels, matrix.values.begin() + rows.end * matrix.channels};
}

class EveryBaseline : public testing::TestWithParam<Baseline> {
 protected:
  std::vector<float> predictions(const Model& model) const { return model.predict(home.inputs, kAll, {}).values; }

  const Record home = two_loads();
};

TEST_P(EveryBaseline, LearnsFromTheTrainingStepsAlone) {
  Record spoilt = home;
  std::fill(spoilt.targets.values.begin() + 2 * kTraining, spoilt.targets.values.end(), 5000);
  EXPECT_EQ(predictions(*fitted(GetParam(), spoilt)), predictions(*fitted(GetParam(), home)));
}

TEST_P(EveryBaseline, LearnsTargetsThatAreMissingAtDifferentSteps) {
  Record gappy = home;
  for (int64_t t = 0; t < 600; ++t) gappy.targets.at(t, 0) = gappy.targets.at(t + 500, 1) = NAN;
  EXPECT_LT(held_out_error(*fitted(GetParam(), gappy), home), 2);
}

TEST_P(EveryBaseline, LearnsFromHomesThatShareNoTarget) {
  std::vector homes{home, home};
  for (int64_t t = 0; t < kSteps; ++t) homes[0].targets.at(t, 0) = homes[1].targets.at(t, 1) = NAN;
  const auto model = make(GetParam());
  model->fit(homes, {}, {});
  EXPECT_THAT(predictions(*model), testing::Each(testing::AllOf(testing::Ge(0), testing::Le(1000))));
}

TEST_P(EveryBaseline, RefusesATargetWithoutReadings) {
  Record gappy = home;
  for (int64_t t = 0; t < kTraining; ++t) gappy.targets.at(t, 1) = NAN;
  EXPECT_THAT([&] { fitted(GetParam(), gappy); }, is_refused_with("'fridge'", "no reading"));
}

TEST_P(EveryBaseline, GivesARowTheSameValueWhateverIsAskedAndWhereverTheFileStarts) {
  const auto model = fitted(GetParam(), home);
  Inputs noisy = home.inputs;  // Readings that fit no state, so that context matters.
  Random random(1);
  for (float& watts : noisy.values) watts = random.uniform(0, 1300);
  const StepMatrix whole = model->predict(noisy, kAll, {.threads = 2});
  for (const Rows rows : {Rows{0, 1}, Rows{950, 955}, Rows{2999, 5100}, Rows{5999, 6000}, Rows{7, 7}}) {
    EXPECT_EQ(model->predict(noisy, rows, {}).values, slice(whole, rows));
  }
  constexpr int64_t kCut = 777;
  Inputs later{StepMatrix(kSteps - kCut, 1), noisy.first_step + kCut};
  later.values = slice(noisy, {kCut, kSteps});
  EXPECT_EQ(model->predict(later, {600, later.steps}, {}).values, slice(whole, {kCut + 600, kSteps}));
}

TEST_P(EveryBaseline, SavesTheSameArraysOnAnyNumberOfThreadsAndLoadsThem) {
  const auto model = fitted(GetParam(), home);
  const Arrays arrays = fitted(GetParam(), home, 3)->save();
  for (const auto& [name, array] : model->save()) EXPECT_EQ(arrays.at(name).values, array.values) << name;
  const auto loaded = make(GetParam());
  loaded->load(arrays);
  EXPECT_EQ(predictions(*loaded), predictions(*model));
}

TEST_P(EveryBaseline, RefusesDamagedArraysOrStillPredicts) {
  const Arrays sound = fitted(GetParam(), home)->save();
  Random random(2);
  for (const auto& [name, array] : sound) {
    Arrays damaged = sound;
    damaged.erase(name);
    EXPECT_THAT([&] { make(GetParam())->load(damaged); }, is_refused_with(name));
    for (const float value : {NAN, INFINITY, 3e38f, -3e38f, 1e6f, -1e6f, -1.0f, 0.0f, 0.5f}) {
      (damaged[name] = array).values[random.below(std::ssize(array.values))] = value;
      const auto model = make(GetParam());
      try {
        model->load(damaged);
      } catch (const InputError&) {
        continue;
      }
      EXPECT_THAT(model->predict(home.inputs, {0, 200}, {}).values, testing::Each(testing::Ge(0))) << name << value;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, EveryBaseline,
                         testing::Values(kKnn, kForest, Baseline{"co", make_co, R"({"variant": "residual"})"},
                                         Baseline{"co_nilmtk", make_co, R"({"variant": "nilmtk"})"},
                                         Baseline{"fhmm", make_fhmm, R"({"variant": "residual"})"},
                                         Baseline{"fhmm_nilmtk", make_fhmm, R"({"variant": "nilmtk"})"}),
                         testing::PrintToStringParamName());

// The mains is noise. A measure in tiny units gives the heater away, and an indicator the fridge.
TEST(Regressors, UseEveryInputWhateverItsUnit) {
  Record home = two_loads();
  home.inputs = {StepMatrix(kSteps, 3), 0};
  Random random(3);
  for (int64_t t = 0; t < kSteps; ++t) {
    home.inputs.at(t, 0) = random.uniform(0, 3000);
    home.inputs.at(t, 1) = home.targets.at(t, 0) * 1e-6f;
    home.inputs.at(t, 2) = home.targets.at(t, 1) > 0;
  }
  for (const Baseline& baseline : {kKnn, kForest}) {
    const auto model = make(baseline, {Kind::power, Kind::measure, Kind::indicator});
    model->fit({&home, 1}, {}, {});
    EXPECT_LT(held_out_error(*model, home), 2) << baseline.name;
  }
}

}  // namespace
}  // namespace wattsplit
