#include "home/profile/change_point.h"

#include <gtest/gtest.h>

#include <numbers>

#include "support/random.h"

namespace wattsplit::home {
namespace {

using Verdict = ChangePointFit::Verdict;

/// A made-up home whose weather and habits both last for days, and whose noise grows with its use.
struct Truth {
  double heating_slope = 0;  ///< Below 12.3 °C.
  double cooling_slope = 0;  ///< Above 18.6 °C.
  double autocorrelation = 0.6;
  double noise = 0.15;
  Day first_day = 0;
  Day days = 365;

  double heating_at(double celsius) const { return heating_slope * std::max(0.0, 12.3 - celsius); }
  double cooling_at(double celsius) const { return cooling_slope * std::max(0.0, celsius - 18.6); }

  std::vector<DayReading> draw(uint64_t seed) const {
    Random random(seed);
    std::vector<DayReading> readings;
    double weather = random.normal(), habit = random.normal();
    for (Day day = first_day; day < first_day + days; ++day) {
      weather = 0.7 * weather + std::sqrt(1 - 0.49) * random.normal();
      habit = autocorrelation * habit + std::sqrt(1 - autocorrelation * autocorrelation) * random.normal();
      const double celsius = 13 - 11 * std::cos(2 * std::numbers::pi * (day - 15) / 365) + 3 * weather;
      const double kwh = (10 + heating_at(celsius) + cooling_at(celsius)) * (1 + noise * habit);
      if (random.uniform() > 0.05) readings.push_back({day, celsius, kwh});
    }
    return readings;
  }

  int count(Verdict verdict, int homes) const {
    int found = 0;
    for (int seed = 0; seed < homes; ++seed) found += fit_change_points(draw(seed)).verdict == verdict ? 1 : 0;
    return found;
  }
};

TEST(ChangePoints, RecoversAHomeWithoutNoise) {
  const ChangePointFit fit = fit_change_points(Truth{.heating_slope = 2, .cooling_slope = 1, .noise = 0}.draw(0));
  ASSERT_EQ(fit.verdict, Verdict::both);
  EXPECT_NEAR(fit.flat, 10, 0.1);
  EXPECT_NEAR(fit.heating->balance_celsius, 12.3, 0.25);
  EXPECT_NEAR(fit.cooling->balance_celsius, 18.6, 0.25);
  EXPECT_NEAR(fit.heating->kwh_per_degree_day, 2, 0.03);
  EXPECT_NEAR(fit.cooling->kwh_per_degree_day, 1, 0.03);
  EXPECT_EQ(Truth{.noise = 0}.count(Verdict::none, 3), 3);
}

TEST(ChangePoints, ChoosesTheTrueFormNineTimesInTen) {
  EXPECT_GE(Truth{}.count(Verdict::none, 30), 27);
  EXPECT_GE(Truth{.autocorrelation = 0.9}.count(Verdict::none, 30), 27);
  EXPECT_GE(Truth{.heating_slope = 1.5}.count(Verdict::heating, 30), 27);
  EXPECT_GE(Truth{.cooling_slope = 1.5}.count(Verdict::cooling, 30), 27);
  EXPECT_GE((Truth{.heating_slope = 1.5, .cooling_slope = 1.5}.count(Verdict::both, 30)), 27);
}

TEST(ChangePoints, TheIntervalHoldsTheTruthHoweverLongHabitsLast) {
  for (const double autocorrelation : {0.0, 0.8}) {
    const Truth truth{.heating_slope = 1.5, .autocorrelation = autocorrelation};
    int answered = 0, held = 0;
    for (int seed = 0; seed < 150; ++seed) {
      const std::vector<DayReading> days = truth.draw(seed);
      double kwh = 0;
      for (const DayReading& day : days) kwh += truth.heating_at(day.celsius);
      const std::optional<ThermalTerm> heating = fit_change_points(days).heating;
      answered += heating ? 1 : 0;
      held += heating && heating->kwh_low <= kwh && kwh <= heating->kwh_high ? 1 : 0;
    }
    RecordProperty("held at " + std::to_string(autocorrelation),
                   std::to_string(held) + " of " + std::to_string(answered));
    EXPECT_GE(answered, 135);
    EXPECT_GE(held, 0.88 * answered);
    EXPECT_LT(held, answered);
  }
}

TEST(ChangePoints, GivesNoFigureWhereTheRecordCannotTell) {
  EXPECT_EQ(fit_change_points({}).verdict, Verdict::too_short);
  EXPECT_EQ((Truth{.heating_slope = 2, .days = 59}.count(Verdict::too_short, 1)), 1);

  std::vector<DayReading> tropics = Truth{.cooling_slope = 2}.draw(0);
  for (DayReading& day : tropics) day.celsius = 25 + day.celsius / 5;
  EXPECT_EQ(fit_change_points(tropics).verdict, Verdict::too_narrow);

  const Truth winter{.heating_slope = 2, .first_day = -35, .days = 100};
  EXPECT_GE(winter.count(Verdict::no_bend, 30) + winter.count(Verdict::too_narrow, 30), 27);
}

}  // namespace
}  // namespace wattsplit::home
