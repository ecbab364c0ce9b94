// Series that are made, not read: the calendar, derived columns and the simulated home.

#include <bit>
#include <numeric>

#include "data/power/derive.h"
#include "data/simulate.h"
#include "data/time/calendar.h"
#include "tests/data/files.h"

namespace wattsplit {
namespace {

/// An input's channels on one row.
Column calendar_at(std::string_view name, const char* date, std::size_t hour, const char* zone_name = "Europe/Dublin",
                   const Holidays& holidays = {"IE"}) {
  const Zone zone(zone_name);
  const Day day = parse_date(date);
  const Grid grid = make_grid(kHour, zone.standard_offset(day * kDay), day - 1, day + 1);
  Column row;
  for (const Column& channel : calendar_channels(name, grid, zone, holidays)) row.push_back(channel[24 + hour]);
  return row;
}

TEST(Calendar, DescribesAKnownDay) {
  const char* sunday = "2024-03-31";
  EXPECT_EQ(calendar_at("calendar.month", sunday, 23), Column({0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0}));
  EXPECT_EQ(calendar_at("calendar.weekday", sunday, 0), Column({0, 0, 0, 0, 0, 0, 1}));
  EXPECT_EQ(calendar_at("calendar.week_of_month", sunday, 0), Column({0, 0, 0, 0, 1}));
  EXPECT_EQ(calendar_at("calendar.weekend", sunday, 0), Column({1}));
  EXPECT_EQ(calendar_at("calendar.weekend", "2024-04-01", 0), Column({0}));
  EXPECT_EQ(calendar_at("calendar.holiday", sunday, 23), Column({0}));
  EXPECT_EQ(calendar_at("calendar.holiday", "2024-04-01", 0), Column({1}));
  for (const std::string& name : calendar_names()) {
    EXPECT_EQ(calendar_at(name, sunday, 0).size(), calendar_channel_count(name));
  }
}

TEST(Calendar, FollowsTheClock) {
  EXPECT_EQ(calendar_at("calendar.dst", "2024-03-31", 0), Column({0}));
  EXPECT_EQ(calendar_at("calendar.dst", "2024-03-31", 1), Column({1}));
  EXPECT_EQ(calendar_at("calendar.dst", "2024-01-15", 0, "Australia/Sydney"), Column({1}));
  EXPECT_THAT(calendar_at("calendar.hour", "2024-07-01", 5), has_values({1, 0}));  // 06:00 on the clock.
  EXPECT_EQ(calendar_at("calendar.hour_of_day", "2024-07-01", 5).at(6), 1);
}

TEST(Calendar, TakesOwnDatesAndRefusesWhatItDoesNotKnow) {
  const auto holiday = [](const char* date, const Holidays& holidays) {
    return calendar_at("calendar.holiday", date, 0, "UTC", holidays);
  };
  EXPECT_EQ(holiday("1999-05-05", {.dates = {parse_date("1999-05-05"), 0}}), Column({1}));
  EXPECT_THAT([&] { holiday("1999-05-05", {"US"}); }, is_refused_with("2005 to 2040"));
  EXPECT_THAT([&] { holiday("2024-05-05", {"GB-ENGL"}); }, is_refused_with("nearest region is \"GB-ENG\""));
  EXPECT_THAT([&] { holiday("2024-05-05", {}); }, is_refused_with("\"holidays\""));
  EXPECT_THAT([] { calendar_channel_count("calendar.months"); }, is_refused_with("\"calendar.month\""));
}

TEST(Derive, KeepsGaps) {
  const Column apparent = {5, 3, kMissing};
  const Column active = {-3, 4, 1};
  EXPECT_THAT(sum_columns({apparent, active}), has_values({2, 7, kMissing}));
  EXPECT_THAT(reactive_power(apparent, active), has_values({4, 0, kMissing}));
}

TEST(Derive, BridgesGaps) {
  Column values = {kMissing, 1, kMissing, kMissing, 4, 9, kMissing};
  bridge_gaps(values);
  EXPECT_THAT(values, has_values({1, 1, 2, 3, 4, 9, 9}));
  Column nothing(2, kMissing);
  bridge_gaps(nothing, 7);
  EXPECT_THAT(nothing, has_values({7, 7}));
}

double mean_of(const Column& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

TEST(SimulatedHome, HasTheSameBitsEverywhere) {
  std::uint64_t hash = 0;
  for (const auto& [name, column] : simulate_home({.seed = 1, .days = 30}).columns) {
    for (const float value : column) hash = hash * 1'000'003 + std::bit_cast<std::uint32_t>(value);
  }
  EXPECT_EQ(hash, 17990421035636485201U);
  EXPECT_NE(simulate_home({.seed = 1, .days = 2}).columns, simulate_home({.seed = 2, .days = 2}).columns);
}

TEST(SimulatedHome, DependsOnNeitherStepNorFirstDay) {
  const Frame fine = simulate_home({.step = 6, .first_day = 20000, .days = 3});
  const Frame coarse = simulate_home({.step = kDay, .first_day = 19999, .days = 4});
  for (const char* load : {"mains", "heat_pump", "lighting", "kettle", "fridge", "dishwasher", "rest"}) {
    EXPECT_NEAR(mean_of(fine.column(load)), mean_of(rows_of(coarse.column(load), 1, 3)), 0.01) << load;
  }
}

TEST(SimulatedHome, HeatsAndLightsMoreInWinter) {
  const Frame year = simulate_home({.step = kDay});
  for (const char* load : {"heat_pump", "lighting"}) {
    EXPECT_GT(mean_of(rows_of(year.column(load), 0, 30)), 1.5 * mean_of(rows_of(year.column(load), 170, 30))) << load;
  }
}

}  // namespace
}  // namespace wattsplit
