// Comparisons with SciPy, pandas and `holidays`, through the fixture that tests/oracles/data_fixtures.py writes.

#include <nlohmann/json.hpp>

#include "data/time/holidays.h"
#include "data/weather/interpolate.h"
#include "tests/data/files.h"

namespace wattsplit {
namespace {

nlohmann::json cases(const char* name) {
  return nlohmann::json::parse(read_file(WATTSPLIT_FIXTURES "/data_oracle.json", 1 << 20)).at(name);
}

using Oracle = WithFiles;

TEST_F(Oracle, CubicWeatherIsSciPysSpline) {
  for (const nlohmann::json& spline : cases("splines")) {
    const Column expected = spline["expected"];
    WeatherSeries readings;
    for (std::size_t i = 0; i < spline["times"].size(); ++i) readings.add(spline["times"][i], spline["values"][i]);
    const Column aligned = align_weather(readings, make_grid(30 * kMinute, 0, 0, 1), Interpolation::cubic);
    EXPECT_THAT(rows_of(aligned, 0, expected.size()), has_values(expected));
  }
}

TEST_F(Oracle, HourlyMeansThroughClockChangesArePandas) {
  for (const nlohmann::json& change : cases("clock_changes")) {
    const Source source = meter("time,power\n" + change["rows"].get<std::string>());
    const Frame frame = load_home({.timezone = change["zone"].get<std::string>(), .step = kHour, .sources = {source}});
    EXPECT_EQ(frame.grid.time(frame.span_begin), change["start"].get<Seconds>());
    EXPECT_THAT(mains_of(frame), has_values(change["expected"].get<Column>())) << change["zone"];
  }
}

TEST_F(Oracle, TheHolidayTableGivesThePackagesDates) {
  for (const nlohmann::json& entry : cases("holidays")) {
    const int year = entry["year"];
    std::vector<std::string> dates;
    for (const Day day : holidays_between({entry["region"]}, *day_of({year, 1, 1}), *day_of({year, 12, 31}))) {
      dates.push_back(format_date(day));
    }
    EXPECT_EQ(dates, entry["expected"].get<std::vector<std::string>>());
  }
}

}  // namespace
}  // namespace wattsplit
