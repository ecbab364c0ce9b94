#include "bayesopt/search.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <set>

#include "support/random.h"
#include "tests/helpers.h"

namespace wattsplit::bayesopt {
namespace {

using Objective = std::function<double(const Point&)>;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

Space unit_square() { return Space({Dimension::continuous("x", 0, 1), Dimension::continuous("y", 0, 1)}); }

double bowl(const Point& point) { return std::pow(point[0] - 0.3, 2) + std::pow(point[1] - 0.6, 2); }

Space mixed_space() {
  return Space({Dimension::continuous("rate", 1e-5, 1, Scale::logarithmic),
                Dimension::stepped("width", 1, 1024, 1, Scale::logarithmic),
                Dimension::stepped("dropout", 0, 0.5, 0.05), Dimension::choice("activation", 3),
                Dimension::ordered_choice("batch", {64, 16, 32})});
}

/// 0 at {1e-3, 64, 0.15, 1, 2}.
double mixed_loss(const Point& point) {
  return std::pow(std::log10(point[0]) + 3, 2) / 4 + std::pow(std::log2(point[1]) - 6, 2) / 20 +
         4 * std::pow(point[2] - 0.15, 2) + (point[3] == 1 ? 0 : 0.5) + (point[4] == 2 ? 0 : 0.2);
}

std::vector<Observation> run(Search& search, const Objective& objective, int trials) {
  std::vector<Observation> results;
  for (int trial = 0; trial < trials; ++trial) {
    const Point point = search.ask().value();
    results.push_back({point, objective(point)});
    search.tell(point, results.back().score);
  }
  return results;
}

/// The median over five seeds of `truth` at the point that a search for the minimum of `objective` ends with.
double median_result(const Space& space, Method method, int trials, const Objective& objective,
                     const Objective& truth) {
  std::vector<double> results;
  for (uint64_t seed = 0; seed < 5; ++seed) {
    Search search(space, {.method = method, .seed = seed});
    run(search, objective, trials);
    results.push_back(truth(search.best().value().point));
  }
  std::ranges::sort(results);
  return results[2];
}

class EveryMethod : public testing::TestWithParam<Method> {};
INSTANTIATE_TEST_SUITE_P(Search, EveryMethod, testing::Values(Method::gp_ucb, Method::kerastuner, Method::random));

TEST_P(EveryMethod, VisitsEachPointOfAFiniteSpaceOnceAndThenStops) {
  Search search(Space({Dimension::stepped("a", 0.1, 0.4, 0.1), Dimension::choice("b", 3),
                       Dimension::ordered_choice("c", {5, 1}), Dimension::choice("d", 1)}),
                {.method = GetParam()});
  std::set<Point> seen;
  for (int trial = 0; trial < 24; ++trial) {
    const Point point = search.ask().value();
    EXPECT_TRUE(seen.insert(point).second);
    EXPECT_EQ(search.space().checked(point), point);
    if (trial % 4 == 2) search.tell_failure(point);
    if (trial % 4 < 2) search.tell(point, bowl(point));  // and every fourth stays pending
  }
  EXPECT_EQ(search.ask(), std::nullopt);
}

TEST_P(EveryMethod, FindsTheLastPointLeft) {
  Search search(Space({Dimension::stepped("a", 1, 3000, 1, Scale::logarithmic)}), {.method = GetParam()});
  for (int a = 1; a <= 3000; ++a) {
    if (a != 2900) search.mark_pending({static_cast<double>(a)});
  }
  EXPECT_EQ(search.ask(), Point{2900});
}

TEST_P(EveryMethod, DoesNotRepeatAnOptimumInACorner) {
  Search search(unit_square(), {.method = GetParam()});
  std::set<Point> seen;
  for (const Observation& result : run(search, [](const Point& point) { return point[0] + point[1]; }, 25)) {
    EXPECT_TRUE(seen.insert(result.point).second);
  }
}

TEST_P(EveryMethod, AFreshSearchThatIsToldTheResultsInAnyOrderGoesOnTheSame) {
  const Settings settings{.method = GetParam(), .seed = 7};
  const Objective sometimes_fails = [](const Point& point) { return point[0] > 0.1 ? kNan : mixed_loss(point); };
  for (const int finished : {0, 3, 14}) {
    Search original(mixed_space(), settings);
    std::vector<Observation> results = run(original, sometimes_fails, finished);
    const Point running = original.ask().value();

    Search resumed(mixed_space(), settings);
    Random(1).shuffle(results);
    for (const Observation& result : results) resumed.tell(result.point, result.score);
    EXPECT_EQ(Search(resumed).ask(), running);
    resumed.mark_pending(running);
    EXPECT_EQ(resumed.ask(), original.ask());
  }
}

TEST_P(EveryMethod, SeedsDiffer) {
  EXPECT_NE(Search(unit_square(), {.method = GetParam(), .seed = 1}).ask(),
            Search(unit_square(), {.method = GetParam(), .seed = 2}).ask());
}

TEST_P(EveryMethod, GoesOnWhenAllScoresAreEqualOrAllFail) {
  for (const double score : {1.0, kNan}) {
    Search search(mixed_space(), {.method = GetParam()});
    run(search, [&](const Point&) { return score; }, 15);
    EXPECT_EQ(search.best().has_value(), !std::isnan(score));
  }
}

TEST(Search, ModelsBeatChance) {
  const double chance = median_result(unit_square(), Method::random, 20, bowl, bowl);
  EXPECT_LT(median_result(unit_square(), Method::gp_ucb, 20, bowl, bowl), chance / 20);
  EXPECT_LT(median_result(unit_square(), Method::kerastuner, 20, bowl, bowl), chance / 20);
}

TEST(Search, SolvesAMixedSpace) {
  EXPECT_LT(median_result(mixed_space(), Method::gp_ucb, 40, mixed_loss, mixed_loss), 0.02);
}

TEST(Search, SeesThroughNoiseOutliersAndTrialsStoppedEarly) {
  Random random(1);
  const Objective observed = [&](const Point& point) {
    if (point[0] > 0.05) return 1e12 * point[0];
    const double loss = mixed_loss(point) + 0.02 * random.normal();
    return loss > 0.6 ? loss + random.uniform() : loss;
  };
  EXPECT_LT(median_result(mixed_space(), Method::gp_ucb, 40, observed, mixed_loss),
            median_result(mixed_space(), Method::random, 40, observed, mixed_loss) / 4);
}

TEST(Search, AvoidsARegionThatFails) {
  Search search(unit_square());
  const auto results = run(search, [](const Point& point) { return point[0] > 0.5 ? kNan : bowl(point); }, 30);
  EXPECT_LE(
      std::count_if(results.begin() + 10, results.end(), [](const auto& result) { return std::isnan(result.score); }),
      3);
  EXPECT_LT(search.best().value().score, 1e-3);
}

TEST(Search, SpreadsPointsThatRunSideBySide) {
  Search search(unit_square());
  run(search, bowl, 8);
  std::vector<Point> running;
  for (int worker = 0; worker < 6; ++worker) {
    const Point point = search.ask().value();
    for (const Point& other : running) EXPECT_GT(std::hypot(point[0] - other[0], point[1] - other[1]), 0.02);
    running.push_back(point);
  }
}

TEST(Search, ALargerBetaStraysFurther) {
  const auto mean_score = [](double beta) {
    Search search(unit_square(), {.beta = beta});
    double sum = 0;
    for (const Observation& result : run(search, bowl, 20)) sum += result.score;
    return sum / 20;
  };
  EXPECT_GT(mean_score(20), 1.5 * mean_score(0.5));
}

TEST(Search, KeepsTheLatestWordOnAPoint) {
  Search search(unit_square());
  EXPECT_FALSE(search.best());
  search.tell({0.1, 0.1}, 2);
  search.tell({0.2, 0.2}, 1);
  search.tell({0.3, 0.3}, -std::numeric_limits<double>::infinity());
  search.mark_pending({0.2, 0.2});
  EXPECT_EQ(search.best().value().score, 1);
  search.tell_failure({0.2, 0.2});
  EXPECT_EQ(search.best().value().point, (Point{0.1, 0.1}));
}

TEST(Search, RefusesNonsense) {
  EXPECT_THAT([] { Search(unit_square(), {.beta = -1}); }, is_refused_with("beta", "-1"));
  EXPECT_THAT([] { Search(unit_square(), {.beta = kNan}); }, is_refused_with("beta"));
  EXPECT_THAT([] { Search(unit_square(), {.initial_trials = 0}); }, is_refused_with("initial trials"));
  EXPECT_THAT([] { Search(unit_square()).tell({0, 2}, 1); }, is_refused_with("y: 2"));
  EXPECT_THAT([] { Search(unit_square()).mark_pending({0}); }, is_refused_with("2 settings"));
}

}  // namespace
}  // namespace wattsplit::bayesopt
