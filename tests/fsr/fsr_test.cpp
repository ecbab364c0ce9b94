#include <gmock/gmock.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "fsr/analysis.h"
#include "fsr/features.h"
#include "fsr/spearman.h"

namespace wattsplit::fsr {
namespace {

using Series = std::vector<float>;
using Values = std::vector<double>;

constexpr double kTurn = 2 * std::numbers::pi;
constexpr float kGap = std::numeric_limits<float>::quiet_NaN();

auto is_near(const Values& expected, double tolerance = 1e-7) {
  return testing::Pointwise(testing::DoubleNear(tolerance), expected);
}

/// A random walk, with a share of its values missing.
Series random_series(std::size_t size, unsigned seed, double gap_share = 0) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> uniform;
  Series series(size);
  float level = 100;
  for (float& value : series) {
    level += uniform(random) - 0.5F;
    value = uniform(random) < gap_share ? kGap : level;
  }
  return series;
}

/// The oracle: writes out the design matrix of a constant and the harmonics over the `window` days, solves it, and
/// returns the fit without its constant on `day`.
Values literal_fit(const Series& series, int steps, const std::vector<int>& window, int day,
                   const std::vector<int>& harmonics) {
  const int length = static_cast<int>(window.size()) * steps;
  Eigen::MatrixXd design = Eigen::MatrixXd::Ones(length, 1 + 2 * std::ssize(harmonics));
  Eigen::VectorXd readings(length);
  for (int row = 0; row < length; ++row) {
    readings[row] = series[window[row / steps] * steps + row % steps];
    for (int i = 0; i < std::ssize(harmonics); ++i) {
      design(row, 1 + 2 * i) = std::cos(kTurn * harmonics[i] * (row + 1) / length);
      design(row, 2 + 2 * i) = std::sin(kTurn * harmonics[i] * (row + 1) / length);
    }
  }
  Eigen::MatrixXd known = design;
  for (int row = 0; row < length; ++row) {
    if (!std::isnan(readings[row])) continue;
    known.row(row).setZero();
    readings[row] = 0;
  }
  Eigen::VectorXd coefficients = Eigen::MatrixXd(known.transpose() * known).ldlt().solve(known.transpose() * readings);
  coefficients[0] = 0;
  const Eigen::VectorXd fit = design * coefficients;
  const double* first = fit.data() + (std::ranges::find(window, day) - window.begin()) * steps;
  return {first, first + steps};
}

/// The days of a component's window, found by walking the calendar; empty if the record is too short.
std::vector<int> literal_window(const Settings& settings, int days, int day, std::size_t component) {
  const auto is_weekend = [&](int d) { return (settings.first_weekday + d) % 7 >= 5; };
  const int length = std::array{1, 1, is_weekend(day) ? 2 : 5, 7, 28, 91, 364}[component];
  int before = std::array{length - 1, length / 2, 0}[static_cast<int>(settings.window)];
  const auto counts = [&](int d) { return component != 2 || is_weekend(d) == is_weekend(day); };
  int first = day;
  while (before > 0 && --first >= 0) before -= counts(first) ? 1 : 0;
  std::vector<int> window;
  for (int d = first; d >= 0 && d < days && std::ssize(window) < length; ++d) {
    if (counts(d)) window.push_back(d);
  }
  return std::ssize(window) == length ? window : std::vector<int>();
}

double mean_of(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

TEST(Components, MatchALiteralLeastSquaresFit) {
  constexpr int kDays = 400;
  int seed = 0;
  for (const Window window : {Window::backward, Window::centred, Window::forward}) {
    for (const auto& [steps, gap_share] : {std::pair(5, 0.0), std::pair(24, 0.2)}) {
      const Settings settings{static_cast<std::size_t>(steps), ++seed, window};
      const Series series = random_series(kDays * steps, seed, gap_share);
      const Decomposer decomposer(series, settings);
      for (const int day : {0, 1, 2, 3, 4, 5, 6, 27, 36, 37, 181, 182, 218, 219, 362, 363, 399}) {
        const Decomposition found = decomposer.decompose(day);
        for (std::size_t i = 0; i < kComponents; ++i) {
          const std::vector<int> days = literal_window(settings, kDays, day, i);
          const Values expected =
              days.empty() ? Values(steps) : literal_fit(series, steps, days, day, {i == 0 ? 2 : 1});
          ASSERT_THAT(found.components[i].values, is_near(expected)) << kComponentNames[i] << " on day " << day;
          ASSERT_EQ(found.lacks_history[i], days.empty());
        }
      }
    }
  }
}

TEST(Components, GiveAPureWavesAmplitudeAndPhase) {
  Series series(20 * 24);
  for (int t = 0; t < std::ssize(series); ++t) {
    series[t] = static_cast<float>(50 + 3 * std::cos(kTurn * (t - 10 * 24) / (7 * 24) + 0.7));
  }
  const Component weekly = Decomposer(series, {}).decompose(10).components[3];
  EXPECT_NEAR(weekly.amplitude, 3, 1e-5);
  EXPECT_NEAR(weekly.phase, 0.7, 1e-5);
}

TEST(Components, TheDcTermRestoresTheDaysMean) {
  const Series series = random_series(40 * 24, 1);
  const Values day(series.end() - 24, series.end());
  EXPECT_NEAR(mean_of(Decomposer(series, {}).decompose(39).combine(ComponentSet().set())), mean_of(day), 1e-9);
}

TEST(Components, WavesThatTheStepCannotShowAreZero) {
  const Series series = {1, 5, 2, 8, 3, 4, 9, 2};
  const Decomposition daily = Decomposer(series, {1}).decompose(7);
  EXPECT_EQ(daily.components[0].amplitude, 0);
  EXPECT_EQ(daily.components[1].amplitude, 0);
  EXPECT_THAT(daily.components[3].values, is_near(literal_fit(series, 1, {1, 2, 3, 4, 5, 6, 7}, 7, {1})));
  const Decomposition twice_daily = Decomposer(series, {2}).decompose(1);
  EXPECT_EQ(twice_daily.components[0].amplitude, 0);
  EXPECT_THAT(twice_daily.components[1].values, is_near({-3, 3}));
}

TEST(Components, AFewReadingsInADayOfGapsDoNotBlowUp) {
  Series series(2880, kGap);
  std::ranges::copy(std::array{100.0F, 3000.0F, 200.0F}, series.begin() + 1000);
  EXPECT_EQ(Decomposer(series, {2880}).decompose(0).components[1].amplitude, 0);
}

TEST(Spearman, MatchesRanksFoundByCounting) {
  const auto ranks = [](const Values& values) {
    Values centred;
    for (const double value : values) {
      centred.push_back(static_cast<double>(std::ranges::count_if(values, [&](double v) { return v < value; }) -
                                            std::ranges::count_if(values, [&](double v) { return v > value; })));
    }
    return centred;
  };
  const auto dot = [](const Values& a, const Values& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  std::mt19937 random(5);
  for (const int size : {10, 33, 100, 500}) {
    Values tied(size);
    Values smooth(size);
    for (int i = 0; i < size; ++i) {
      tied[i] = static_cast<double>(random() % 7);
      smooth[i] = std::sin(2 * kTurn * i / size);
    }
    const Values x = ranks(tied);
    const Values y = ranks(smooth);
    EXPECT_NEAR(spearman(tied, smooth), dot(x, y) / std::sqrt(dot(x, x) * dot(y, y)), 1e-12);
  }
  EXPECT_EQ(spearman(Values{1, kGap, 2, 3}, Values{9, 0, 5, 4}), -1);
  EXPECT_TRUE(std::isnan(spearman(Values{1, 1, 1}, Values{1, 2, 3})));
  EXPECT_TRUE(std::isnan(spearman({}, {})));
}

TEST(Features, KeepTheComponentsThatOpposeTheWeather) {
  Series load(24);
  Series weather(24);
  Values expected(24);
  for (int t = 0; t < 24; ++t) {
    const double daily = std::cos(kTurn * t / 24 + 0.1);
    const double half_daily = std::cos(kTurn * t / 12 + 0.1);
    load[t] = static_cast<float>(500 - 100 * daily + 40 * half_daily);
    weather[t] = static_cast<float>(10 + 3 * daily + half_daily);
    expected[t] = 500 - 100 * daily;
  }
  EXPECT_THAT(make_features(load, weather, {}).load, is_near(expected, 1e-3));
  EXPECT_THAT(make_features(load, weather, {.threshold = 2}).load, is_near({load.begin(), load.end()}, 1e-3));
}

TEST(Features, FlatWeatherSelectsNothingAndAnEmptyDayIsMissing) {
  Series load = random_series(400 * 24, 1);
  const Series weather(load.size(), 12.3F);
  EXPECT_TRUE(analyse_day(load, weather, {}, 399).selected.none());
  std::fill_n(&load[24], 24, kGap);
  const Features features = make_features(load, weather, {});
  EXPECT_EQ(std::ranges::count_if(features.load, [](float value) { return std::isnan(value); }), 24);
  EXPECT_TRUE(std::isnan(features.load[24]));
}

TEST(Features, NeedALoadAndAWeatherOfOneLength) {
  EXPECT_THROW(make_features(Series(48), Series(24), {}), std::invalid_argument);
}

TEST(Analysis, AgreesWithTheFeaturesAndWithALiteralConventionalFit) {
  const Series load = random_series(370 * 24, 1, 0.1);
  const Series weather = random_series(370 * 24, 2);
  const DayAnalysis analysis = analyse_day(load, weather, {}, 369);
  const Features features = make_features(load, weather, {});
  EXPECT_THAT(Values(features.weather.end() - 24, features.weather.end()), is_near(analysis.weather.selected, 1e-4));

  Values expected = literal_fit(load, 24, literal_window({}, 370, 369, 6), 369, {728, 364, 73, 52, 13, 4, 1});
  const double dc = mean_of(analysis.load.fsr.values) - mean_of(expected);
  for (double& value : expected) value += dc;
  EXPECT_THAT(analysis.load.conventional.value().values, is_near(expected));

  double error = 0;
  for (int t = 0; t < 24; ++t) error += std::abs(analysis.weather.fsr.values[t] - weather[369 * 24 + t]) / 24;
  EXPECT_NEAR(analysis.weather.fsr.mae, error, 1e-5);
  EXPECT_FALSE(analyse_day(load, weather, {}, 362).load.conventional);
}

}  // namespace
}  // namespace wattsplit::fsr
