// The Gaussian process, its fit, and the targets that it is given.

#include <cmath>
#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>

#include "bayesopt/fit.h"
#include "bayesopt/gaussian_process.h"
#include "bayesopt/minimise.h"
#include "bayesopt/scores.h"
#include "bayesopt/surrogate.h"
#include "tests/helpers.h"

namespace wattsplit::bayesopt {
namespace {

using Eigen::Index;
using Eigen::VectorXd;
using Json = nlohmann::json;

constexpr double kFailure = std::numeric_limits<double>::infinity();

VectorXd vector_of(const std::vector<double>& numbers) { return VectorXd::Map(numbers.data(), std::ssize(numbers)); }

/// One of the cases that tests/oracles/bayesopt_fixtures.py wrote.
class Oracle : public testing::TestWithParam<int> {
 protected:
  Oracle() {
    for (Index row = 0; row < samples.inputs.rows(); ++row)
      samples.inputs.row(row) = vector_of(expected["inputs"][row]);
  }

  Json expected = Json::parse(std::ifstream(WATTSPLIT_FIXTURES "/bayesopt_oracle.json")).at(GetParam());
  Samples samples{Eigen::MatrixXd(expected["inputs"].size(), expected["lengths"].size()),
                  vector_of(expected["targets"]), expected["is_ordered"]};
  Hyperparameters fixed{vector_of(expected["lengths"]), expected["signal"], expected["noise"]};
  VectorXd new_place = vector_of(expected["queries"].back());
};
INSTANTIATE_TEST_SUITE_P(ScikitLearn, Oracle, testing::Range(0, 3));

template <class Function>
void expect_derivative(double derivative, const Function& function, const VectorXd& place, Index along) {
  constexpr double kStep = 1e-5;
  const VectorXd step = kStep * VectorXd::Unit(place.size(), along);
  const double difference = (function(place + step) - function(place - step)) / (2 * kStep);
  EXPECT_NEAR(derivative, difference, 1e-6 * (1 + std::abs(difference))) << "along " << along;
}

TEST_P(Oracle, ThePosteriorAndTheLikelihoodMatch) {
  const GaussianProcess process(samples, fixed);
  for (size_t query = 0; query < expected["queries"].size(); ++query) {
    const Belief belief = process.predict(vector_of(expected["queries"][query]));
    EXPECT_NEAR(belief.mean, expected["mean"][query], 1e-9);
    EXPECT_NEAR(belief.variance, expected["variance"][query], 1e-9);
  }
  EXPECT_NEAR(process.log_likelihood().value, expected["log_likelihood"], 1e-8);
}

TEST_P(Oracle, TheLikelihoodsGradientPassesCentralDifferences) {
  VectorXd logarithms(fixed.lengths.size() + 2);
  logarithms << fixed.lengths.array().log(), std::log(fixed.signal), std::log(fixed.noise);
  const auto likelihood = [&](const VectorXd& at) {
    return GaussianProcess(samples, Hyperparameters::from_logarithms(at)).log_likelihood().value;
  };
  const VectorXd gradient = GaussianProcess(samples, fixed).log_likelihood().gradient;
  for (Index j = 0; j < logarithms.size(); ++j) expect_derivative(gradient[j], likelihood, logarithms, j);
}

TEST_P(Oracle, ThePosteriorsGradientsPassCentralDifferences) {
  const GaussianProcess process(samples, fixed);
  const BeliefWithGradients belief = process.predict_with_gradients(new_place);
  for (Index j = 0; j < new_place.size(); ++j) {
    expect_derivative(
        belief.mean_gradient[j], [&](const VectorXd& at) { return process.predict(at).mean; }, new_place, j);
    expect_derivative(
        belief.variance_gradient[j], [&](const VectorXd& at) { return process.predict(at).variance; }, new_place, j);
  }
}

TEST_P(Oracle, AnAssumedValueIsBelieved) {
  GaussianProcess process(samples, fixed);
  const double value = process.predict(new_place).mean + 0.1;
  process.assume(new_place, value);
  EXPECT_NEAR(process.predict(new_place).mean, value, 2e-3);
  EXPECT_NEAR(process.predict(new_place).variance, 0, 1e-5);
}

TEST(GaussianProcess, ASingularCovarianceHasNoLikelihood) {
  const Samples twins{Eigen::MatrixXd::Zero(2, 1), vector_of({0, 1}), {true}};
  EXPECT_FALSE(std::isfinite(GaussianProcess(twins, {vector_of({1}), 1, 0}).log_likelihood().value));
}

/// A wave along the first of three dimensions.
Samples noisy_wave(double noise) {
  Random random(1);
  Samples samples{Eigen::MatrixXd(80, 3), VectorXd(80), {true, true, true}};
  for (double& coordinate : samples.inputs.reshaped()) coordinate = random.uniform();
  for (Index row = 0; row < 80; ++row)
    samples.targets[row] = std::sin(9 * samples.inputs(row, 0)) + noise * random.normal();
  return samples;
}

TEST(Fit, FindsTheNoiseAndTheDimensionThatMatters) {
  const Hyperparameters fitted = fit_all(noisy_wave(0.2));
  EXPECT_NEAR(std::sqrt(fitted.noise), 0.2, 0.05);
  EXPECT_GT(fitted.lengths.tail(2).minCoeff(), 5 * fitted.lengths[0]);
  EXPECT_LT(fit_all(noisy_wave(0)).noise, 1e-4);
}

TEST(Fit, OneLengthReachesThePeakOfTheLikelihood) {
  const Samples samples = noisy_wave(0.05);
  Random random(1);
  const Hyperparameters fitted = fit_one_length(samples, random);
  const double peak = GaussianProcess(samples, fitted).log_likelihood().value;
  for (int power = -30; power <= 30; ++power) {
    const Hyperparameters other{VectorXd::Constant(3, std::pow(1.2, power)), 1, 1e-4};
    EXPECT_LE(GaussianProcess(samples, other).log_likelihood().value, peak + 1e-6);
  }
}

TEST(Minimise, StopsAtTheBoxsWall) {
  const VectorXd centre = vector_of({0.3, 2});
  const auto bowl = [&](const VectorXd& at) { return Slope{(at - centre).squaredNorm(), 2 * (at - centre)}; };
  const Minimum found = minimise(bowl, vector_of({0.9, 0.1}), {VectorXd::Zero(2), VectorXd::Ones(2)}, 50);
  EXPECT_NEAR(found.place[0], 0.3, 1e-4);
  EXPECT_NEAR(found.place[1], 1, 1e-12);
}

TEST(Scores, TamingKeepsTheOrderAndTheGoodScoresApart) {
  const VectorXd targets = tamed(vector_of({1.0, 1.1, 1.2, 1.3, 1e3, 1e300, kFailure}));
  for (Index i = 1; i < targets.size(); ++i) EXPECT_GE(targets[i], targets[i - 1]);
  EXPECT_GT(targets[1] - targets[0], 0.1);
}

TEST(Scores, TamingIgnoresUnitsAndOffsets) {
  const VectorXd scores = vector_of({3, 1, 4, 1.5, 90, 2.6});
  EXPECT_TRUE(tamed(scores).isApprox(tamed(1e-6 * scores.array() - 5), 1e-6));
}

TEST(Scores, TiesAndExtremesGiveFiniteTargetsThatRankTheFirstAboveTheLast) {
  for (const VectorXd& scores : {vector_of({1, kFailure}), vector_of({0, 0, 0, 5}), vector_of({-1e308, 1e308, 1e308}),
                                 vector_of({0, 1e-320, 1}), vector_of({2, 2, kFailure, kFailure, kFailure})}) {
    for (const VectorXd& targets : {tamed(scores), standardised(scores)}) {
      EXPECT_TRUE(targets.allFinite()) << scores;
      EXPECT_LT(targets[0], targets[targets.size() - 1]) << scores;
    }
  }
}

TEST(Surrogate, ModelsABoundedShareOfALongHistoryAndKeepsTheBest) {
  const Space space({Dimension::stepped("x", 0, 1999, 1)});
  History history;
  for (int x = 0; x < 2000; ++x) history.scores[{static_cast<double>(x)}] = std::abs(x - 1500);
  Random random(1);
  const Samples samples = fit_surrogate(space, history, Method::gp_ucb, random).samples();
  ASSERT_EQ(samples.targets.size(), kMaxModelled);
  Index best = 0;
  samples.targets.minCoeff(&best);
  EXPECT_EQ(point_at(space, samples.inputs.row(best)), Point{1500});
}

}  // namespace
}  // namespace wattsplit::bayesopt
