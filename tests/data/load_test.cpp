#include "data/load.h"

#include <cmath>
#include <numeric>
#include <random>

#include "tests/data/files.h"

namespace wattsplit {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Load : public WithFiles {
 protected:
  /// A home with three days of power and the given weather.
  Home with_weather(Seconds step, Seconds interval, const Column& values, const std::string& name = "temperature") {
    Source weather = meter(series(interval, values));
    weather.columns = {{name, {"power"}, {}, Quantity::weather}};
    Column watts(3 * kDay / step, 100);
    watts[0] = 200;
    return {.step = step, .sources = {meter(series(step, watts)), weather}};
  }
};

TEST_F(Load, CoversWholeDaysAndMarksTheSpanOfTheReadings) {
  const Source source = in_watts(meter(series(kHour, {1, 2, kMissing, 4, 5}, "power", kNewYear + 6 * kHour)));
  const Frame frame = load_home({.timezone = "America/Vancouver", .sources = {source}});
  EXPECT_EQ(frame.grid.step, kHour);
  EXPECT_EQ(format_date(frame.grid.first_day), "2023-12-31");
  EXPECT_EQ(frame.grid.rows(), 48);
  EXPECT_EQ(frame.span_begin, 22);
  EXPECT_THAT(mains_of(frame), has_values({1, 2, kMissing, 4, 5}));
  EXPECT_TRUE(std::isnan(frame.column("mains")[27]));
  EXPECT_THAT([&] { frame.column("main"); }, is_refused_with("\"mains\""));
}

TEST_F(Load, EnergyBecomesMeanWattsByTheFilesOwnInterval) {
  Source source = meter(series(15 * kMinute, {0.25, 0.5, kMissing, 0.75}));
  source.unit = Unit::kwh;
  EXPECT_THAT(mains_of(load(source)), has_values({1000, 2000, kMissing, 3000}));
  EXPECT_THAT(mains_of(load(source, kHour)), has_values({2000}));
}

TEST_F(Load, AMeterMayChangeItsInterval) {
  const std::string later = series(15 * kMinute, Column(96, 30), "Wh", kNewYear + kDay);
  Column watts(24, 100);
  const Source source = meter(series(kHour, watts, "Wh") + later, "Wh");
  watts.resize(48, 120);
  EXPECT_THAT(mains_of(load(source, kHour)), has_values(watts));
}

TEST_F(Load, AHeadersUnitIsUsedAndSaid) {
  const std::vector<std::pair<std::string, float>> watts = {
      {"Power (kW)", 1000}, {"demand_MW", 1e6}, {"Active energy Wh", 2}, {"energyKWh", 2000}, {"Kilowatt-hours", 2000}};
  for (const auto& [header, expected] : watts) {
    const Frame frame = load(meter(series(30 * kMinute, {1, 1}, header), header));
    EXPECT_THAT(mains_of(frame), has_values({expected, expected})) << header;
    EXPECT_THAT(frame.notes, Contains(HasSubstr(header)));
  }
  EXPECT_THAT(mains_of(load(meter("time,power\n,kW\n2024-01-01,2\n2024-01-02,3\n"))), has_values({2000, 3000}));
  EXPECT_EQ(unit_in_header("Import T1 K Wh"), Unit::kwh);
  EXPECT_EQ(unit_in_header("WHE"), std::nullopt);

  Source source = meter(series(kHour, {1, 1}, "kW"), "kW");
  source.unit = Unit::w;
  EXPECT_THAT(mains_of(load(source)), has_values({1, 1}));
  EXPECT_THAT(load(source).notes, Contains(HasSubstr("says otherwise")));
}

TEST_F(Load, UnevenReadingsConserveEnergyAtAnyStep) {
  std::mt19937 random(4);
  for (const Seconds step : {60, 96, 900, 3600}) {
    std::string text = "time,power\n";
    double joules = 0;
    // The readings go on past the one day that is loaded.
    for (Seconds time = 0, duration = 0; time < kDay + kHour; time += duration) {
      duration = 5 + Seconds(random() % 40);
      const auto watts = static_cast<double>(random() % 3000);
      text += fmt::format("{},{}\n", kNewYear + time, watts);
      joules += watts * static_cast<double>(std::clamp<Seconds>(kDay - time, 0, duration));
    }
    const Column mains = mains_of(load_home({.step = step, .to = kNewYear / kDay, .sources = {meter(text)}}));
    EXPECT_NEAR(std::accumulate(mains.begin(), mains.end(), 0.0) * static_cast<double>(step) / joules, 1, 1e-6);
  }
}

TEST_F(Load, AStepThatIsMostlyGapIsMissing) {
  const Source source =
      in_watts(meter(series(kMinute, {1, 2, 3, 6, 7, kMissing, kMissing, kMissing, 1, 2, 3, kMissing})));
  EXPECT_THAT(mains_of(load(source, 4 * kMinute)), has_values({3, kMissing, 2}));
}

TEST_F(Load, HeadersAreSummedAndFilesJoined) {
  Source first = in_watts(meter("time,a,b\n2024-01-01 00:00,1,2\n2024-01-01 00:30,1,0\n2024-01-01 01:00,4,6\n"));
  first.columns = {{"mains", {"a", "b"}, 0}};
  const Source second = in_watts(meter("time,power\n2024-01-01 01:30,20\n2024-01-01 02:00,30\n"));
  EXPECT_THAT(mains_of(load_home({.sources = {second, first}})), has_values({3, kMissing, 10, 20, 30}));
  const Frame hourly = load_home({.step = kHour, .sources = {first, second}});
  EXPECT_THAT(mains_of(hourly), has_values({3, 15, 30}));
  EXPECT_THAT(hourly.notes, Contains(HasSubstr("read as UTC")));
}

TEST_F(Load, RefusesWhatItCannotPutOnAGrid) {
  const Source hourly = meter(series(kHour, {100, 200, 300}));
  EXPECT_THAT([&] { load(hourly, kMinute); }, is_refused_with("1h apart", "1min"));
  EXPECT_THAT([&] { load_home({.from = parse_date("2025-01-01"), .sources = {hourly}}); },
              is_refused_with("2024-01-01", "\"from\""));
  EXPECT_THAT([&] { load(meter(series(kHour, {100, 200, 300}) + "2094-01-01,100\n")); }, is_refused_with("stray date"));
  EXPECT_THAT([&] { load(meter("time,power\n2024-01-01,\n2024-01-02,\n")); }, is_refused_with("missing"));
}

TEST_F(Load, WeatherIsTakenAsStampedInterpolatedOrAveraged) {
  const auto first_rows = [&](Seconds step) {
    return rows_of(load_home(with_weather(step, kHour, {0, 2, 8, 4})).column("temperature"), 0, 4 * kHour / step + 1);
  };
  EXPECT_THAT(first_rows(kHour), has_values({0, 2, 8, 4, kMissing}));
  EXPECT_THAT(first_rows(30 * kMinute), has_values({0, 1, 2, 5, 8, 6, 4, 4, kMissing}));
  EXPECT_THAT(first_rows(2 * kHour), has_values({1, 6, kMissing}));
}

TEST_F(Load, WeatherBridgesTwelveMissingHoursAndNoMore) {
  Column values(72);
  std::iota(values.begin(), values.end(), 0.0F);
  std::fill_n(&values[30], 13, kMissing);
  const Column expected = values;
  std::fill_n(&values[5], 12, kMissing);
  EXPECT_THAT(load_home(with_weather(kHour, kHour, values)).column("temperature"), has_values(expected));
}

TEST_F(Load, SplinedRainIsNeverNegativeAndDoesNotDependOnTheDaysLoaded) {
  Column showers(72);
  for (std::size_t hour = 2; hour < showers.size(); hour += 5) showers[hour] = 3;
  Home home = with_weather(10 * kMinute, kHour, showers, "precipitation");
  home.sources[1].interpolate = Interpolation::cubic;
  const Column whole = load_home(home).column("precipitation");
  EXPECT_THAT(whole, testing::Each(testing::Ge(0)));
  home.from = home.to = kNewYear / kDay + 1;
  EXPECT_EQ(load_home(home).column("precipitation"), rows_of(whole, 144, 144));
}

}  // namespace
}  // namespace wattsplit
