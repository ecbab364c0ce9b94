#include <cmath>
#include <numbers>

#include "models/classical/baum_welch.h"
#include "models/classical/viterbi.h"
#include "models/model.h"
#include "models/schema.h"
#include "support/json.h"
#include "tests/helpers.h"

namespace wattsplit::classical {
namespace {

constexpr int64_t kTraining = 1500, kSteps = 2000;

const Safetensors& sklearn() {
  static const Safetensors fixture = Safetensors::read(WATTSPLIT_FIXTURES "/sklearn.safetensors");
  return fixture;
}

Record fixture_home() {
  Record record{{StepMatrix(kSteps, 1), 0}, StepMatrix(kSteps, 2), std::vector(kSteps, Part::validation)};
  record.inputs.values = sklearn().arrays.at("mains").values;
  record.targets.values = sklearn().arrays.at("loads").values;
  std::fill_n(record.parts.begin(), kTraining, Part::training);
  return record;
}

std::unique_ptr<Model> baseline(const std::string& settings, int targets = 2) {
  return make_model(complete(parse_json(settings), "model"),
                    {{Signature::Kind::power}, 0, std::vector<std::string>(targets, "load")});
}

std::vector<float> held_out(const std::string& settings, const Record& home) {
  const auto model = baseline(settings, home.targets.channels);
  model->fit({&home, 1}, {}, {});
  return model->predict(home.inputs, {kTraining, kSteps}, {}).values;
}

double error_of(const std::string& settings, const Record& home) {
  const std::vector<float> watts = held_out(settings, home);
  double sum = 0;
  for (std::size_t n = 0; n < watts.size(); ++n)
    sum += std::abs(watts[n] - home.targets.values[kTraining * home.targets.channels + n]);
  return sum / watts.size();
}

TEST(Baselines, KnnGivesScikitLearnsValues) {
  EXPECT_THAT(held_out(R"({"type": "knn"})", fixture_home()),
              testing::Pointwise(testing::FloatNear(1e-3), sklearn().arrays.at("knn").values));
}

TEST(Baselines, TheForestIsAsGoodAsScikitLearns) {
  EXPECT_NEAR(error_of(R"({"type": "random_forest"})", fixture_home()) / std::stod(sklearn().metadata.at("forest_mae")),
              1, 0.05);
}

// With one small load in a large house, NILMTK's form takes the level nearest the whole house: always on.
TEST(Baselines, OnlyTheResidualVariantLeavesRoomForUnmeteredLoad) {
  Record home{{StepMatrix(kSteps, 1), 0}, StepMatrix(kSteps, 1), std::vector(kSteps, Part::training)};
  for (int t = 0; t < kSteps; ++t)
    home.inputs.at(t, 0) = (home.targets.at(t, 0) = t % 20 < 5 ? 100 : 0) + (t % 70 < 30 ? 400 : 900);
  for (const std::string type : {"co", "fhmm"}) {
    EXPECT_NEAR(error_of(Json{{"type", type}}.dump(), home), 0, 0.01) << type;
    EXPECT_NEAR(error_of(Json{{"type", type}, {"variant", "nilmtk"}}.dump(), home), 75, 0.01) << type;
  }
}

TEST(Baselines, RefuseTooManyJointStatesWithTheCount) {
  EXPECT_THAT([] { baseline(R"({"type": "fhmm"})", 10); }, is_refused_with("472392 joint states"));
  EXPECT_THAT([] { baseline(R"({"type": "co", "variant": "nilmtk"})", 21); }, is_refused_with("2097152 joint states"));
}

Chain random_chain(int states, Random& random) {
  Chain chain;
  const auto add_distribution = [&](std::vector<float>& to) {
    std::vector<double> weights(states);
    double sum = 0;
    for (double& weight : weights) sum += weight = random.uniform(0.05, 1);
    for (const double weight : weights) to.push_back(weight / sum);
  };
  add_distribution(chain.start);
  for (int state = 0; state < states; ++state) {
    chain.means.push_back(random.uniform(0, 100));
    chain.variances.push_back(random.uniform(50, 400));
    add_distribution(chain.transitions);
  }
  return chain;
}

TEST(Viterbi, EqualsBruteForce) {
  constexpr int kLength = 5, kJoint = 6;
  Random random(0);
  for (int round = 0; round < 20; ++round) {
    const std::vector chains{random_chain(2, random), random_chain(3, random)};
    std::vector<float> mains(kLength);
    for (float& watts : mains) watts = random.uniform(0, 200);
    std::vector<int> best, path(kLength);
    double highest = 0;
    for (int code = 0; code < std::pow(kJoint, kLength); ++code) {
      double probability = 1;
      for (int t = 0, rest = code; t < kLength; ++t, rest /= kJoint) {
        path[t] = rest % kJoint;
        const auto state = [&](int step, int chain) { return chain == 0 ? path[step] / 3 : path[step] % 3; };
        double mean = 0, variance = 0;
        for (int n = 0; n < 2; ++n) {
          const Chain& chain = chains[n];
          probability *=
              t == 0 ? chain.start[state(t, n)] : chain.transitions[state(t - 1, n) * chain.states() + state(t, n)];
          mean += chain.means[state(t, n)];
          variance += chain.variances[state(t, n)];
        }
        probability *=
            std::exp(-std::pow(mains[t] - mean, 2) / (2 * variance)) / std::sqrt(2 * std::numbers::pi * variance);
      }
      if (probability > highest) highest = probability, best = path;
    }
    EXPECT_EQ(viterbi(JointStates(chains), mains), best);
  }
}

TEST(BaumWelch, RecoversTheChainThatMadeTheReadings) {
  Random random(1);
  std::vector<float> watts(20'000);
  bool on = false;
  for (float& value : watts) {
    on = on != (random.uniform() < (on ? 0.2 : 0.05));
    value = (on ? 100 : 10) + 20 * random.normal();
  }
  const Chain chain = baum_welch(Chain::uniform(std::vector{0.0, 60.0}, 2000), watts, 50, 1e-3);
  EXPECT_THAT(chain.means, testing::Pointwise(testing::FloatNear(1.5), {10, 100}));
  EXPECT_THAT(chain.variances, testing::Pointwise(testing::FloatNear(30), {400, 400}));
  EXPECT_THAT(chain.transitions, testing::Pointwise(testing::FloatNear(0.02), {0.95, 0.05, 0.2, 0.8}));
}

}  // namespace
}  // namespace wattsplit::classical
