#include "experiments/compare/metrics.h"

#include <gmock/gmock.h>

#include "nn/safetensors.h"
#include "support/json.h"

namespace wattsplit::experiments {
namespace {

Json scores_of(const std::vector<float>& truth, const std::vector<float>& prediction) {
  return score_load(truth, prediction, 30 * kMinute, 500);
}

TEST(Metrics, AgreeWithScikitLearn) {
  const Safetensors fixture = Safetensors::read(WATTSPLIT_FIXTURES "/sklearn.safetensors");
  std::vector<float> truth, prediction;
  for (int t = 0; t < 500; ++t) {
    truth.push_back(fixture.arrays.at("loads").values[2 * (1500 + t)]);
    prediction.push_back(fixture.arrays.at("knn").values[2 * t]);
  }
  const Json ours = scores_of(truth, prediction), theirs = parse_json(fixture.metadata.at("scores"));
  ASSERT_EQ(theirs.size(), 8);
  for (const auto& [key, value] : theirs.items()) EXPECT_NEAR(ours.at(key), value, 1e-9) << key;
}

TEST(Metrics, FollowThePapersDefinitions) {
  const Json scores = scores_of({100, 200, 400, NAN, 9}, {150, 100, 400, 7, NAN});
  const Json by_hand{{"eo_wh", 25},
                     {"eo_percent", 50},
                     {"eu_wh", 50},
                     {"eu_percent", 50},
                     {"et_wh", -25},
                     {"et_percent", -5000 / 700.0},
                     {"sae", 50 / 700.0},
                     {"nmse", 12500 / 210000.0},
                     {"nmse_paper", std::sqrt(12500 / 192500.0)},
                     {"true_kwh", 0.35},
                     {"steps", 3},
                     {"missing_steps", 2}};
  for (const auto& [key, value] : by_hand.items()) EXPECT_NEAR(scores.at(key), value, 1e-12) << key;
}

TEST(Metrics, AreNullWithAReasonWhereUndefined) {
  for (const Json& scores : {scores_of({0, 0}, {0, 0}), scores_of({NAN}, {1}), scores_of({600, 0}, {0, 0})}) {
    EXPECT_TRUE(scores.at("precision").is_null());
    for (const auto& [key, value] : scores.items()) {
      EXPECT_EQ(value.is_null(), scores.at("undefined").contains(key)) << key;
      EXPECT_FALSE(value.is_number() && std::isnan(value.get<double>())) << key;
    }
  }
  EXPECT_EQ(scores_of({600, 0}, {0, 0}).at("f1"), 0);
}

TEST(Metrics, OfSeveralSeedsHaveAMeanAndASpread) {
  const Json summary = summarise_seeds(parse_json(R"([
      {"model": "a", "target": "x", "seed": 0, "mae": 1, "f1": 0.5}, {"model": "b", "target": "x", "seed": 0, "mae": 7},
      {"model": "a", "target": "x", "seed": 1, "mae": 5, "f1": null, "undefined": {"f1": "never on"}}])"));
  EXPECT_EQ(summary[0]["mean"], (Json{{"mae", 3}, {"f1", nullptr}}));
  EXPECT_NEAR(summary[0]["sd"]["mae"], std::sqrt(8), 1e-12);
  EXPECT_EQ(summary[0]["undefined"]["mean"]["f1"], "with 1 of 2 seeds, never on");
  EXPECT_TRUE(summary[1]["sd"]["mae"].is_null());
}

}  // namespace
}  // namespace wattsplit::experiments
