#include "data/time/time.h"

#include <ctime>
#include <random>

#include "data/frame.h"
#include "data/table/stamps.h"
#include "tests/data/files.h"

namespace wattsplit {
namespace {

TEST(Time, FormatsAsTheCLibraryDoesAndReadsItBack) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::time_t time = std::uniform_int_distribution<Seconds>(-2'000'000'000, 4'000'000'000)(random);
    std::tm parts{};
    std::array<char, 32> expected{};
    std::strftime(expected.data(), expected.size(), "%FT%TZ", gmtime_r(&time, &parts));
    ASSERT_EQ(format_time(time), expected.data());
    ASSERT_EQ(weekday_of(floor_div(time, kDay)), (parts.tm_wday + 6) % 7);
    ASSERT_EQ(parse_stamp(expected.data(), DateOrder::dmy).value().clock, time);
  }
}

TEST(Time, ReadsDatesAndDurations) {
  EXPECT_EQ(format_date(parse_date("2024-02-29")), "2024-02-29");
  for (const char* bad : {"2023-02-29", "01/02/2024", "9999-01-01", "2024-257-01", "2024-01-01x", ""}) {
    EXPECT_THAT([&] { parse_date(bad); }, is_refused_with("year-month-day")) << bad;
  }
  EXPECT_EQ(parse_duration("15min"), 900);
  for (const char* text : {"30s", "90s", "1min", "1h", "7d"}) EXPECT_EQ(format_duration(parse_duration(text)), text);
  for (const char* bad : {"0s", "-1h", "1.5h", "h", "30", "99999999999s"}) {
    EXPECT_THAT([&] { parse_duration(bad); }, is_refused_with("15min")) << bad;
  }
}

TEST(Stamps, AllSpellingsGiveTheSameInstant) {
  for (const char* text : {"2024-03-31 13:30",
                           "2024-03-31T13:30:00Z",
                           "2024/3/31 1:30 PM",
                           "2024-03-31 05:30:00-08:00",
                           "2024-03-31 19:00:00 +0530",
                           "2024-03-31 08:30:00-05",
                           "2024-03-31 13:29:59.997 UTC",
                           "31.03.2024, 13.30",
                           "31/3/24 13:30",
                           "31-Mar-24 13:30",
                           "March 31st, 2024 1:30pm",
                           "Sun, 31 Mar 2024 13:30:00 GMT",
                           "20240331T133000",
                           "202403311330",
                           "20240331133000",
                           "1711891800",
                           "+1711891800",
                           "1711891800.2",
                           "1711891800000",
                           "1711891800000000000"}) {
    const std::optional<Stamp> stamp = parse_stamp(text, DateOrder::dmy);
    ASSERT_TRUE(stamp) << text;
    EXPECT_EQ(format_time(stamp->clock - stamp->utc_offset.value_or(0)), "2024-03-31T13:30:00Z") << text;
  }
  for (const char* midnight : {"2024-01-01", "20240101", "2023-12-31 24:00", "1 Jan 2024 12:00 AM"}) {
    EXPECT_EQ(parse_stamp(midnight, DateOrder::dmy).value().clock, kNewYear) << midnight;
  }
}

TEST(Stamps, OtherTextIsNoStamp) {
  for (const char* text : {"", "0", "1234.5", "45382.56", "1.71189E+09", "13:30", "2024-02-30", "9999-01-01",
                           "2024-03-31 25:00", "2024-03-31 13:30 IST", "2024-03-31 13:30 pm", "Total"}) {
    EXPECT_FALSE(parse_stamp(text, DateOrder::dmy)) << text;
  }
}

TEST(Zone, StandardTimeIsWinterTimeAllYear) {
  const std::vector<std::pair<std::string, Seconds>> minutes_east = {{"America/Vancouver", -480},
                                                                     {"Europe/Dublin", 0},
                                                                     {"Australia/Sydney", 600},
                                                                     {"Australia/Lord_Howe", 630},
                                                                     {"Asia/Kolkata", 330},
                                                                     {"-08:00", -480},
                                                                     {"UTC", 0}};
  for (const auto& [name, minutes] : minutes_east) {
    EXPECT_EQ(Zone(name).standard_offset(kNewYear), minutes * kMinute) << name;
    EXPECT_EQ(Zone(name).standard_offset(kNewYear + 190 * kDay), minutes * kMinute) << name;
  }
  for (const char* bad : {"Europe/Lundon", "", "+25:00", "./UTC", "Europe"}) {
    EXPECT_THAT([&] { return Zone(bad); }, is_refused_with("unknown time zone")) << bad;
  }
}

TEST(Grid, StartsAtStandardMidnightAndCountsStepsFromTheEpoch) {
  const Day day = parse_date("2024-07-01");
  const Grid grid = make_grid(30 * kMinute, -8 * kHour, day, day + 2);
  EXPECT_EQ(format_time(grid.time(0)), "2024-07-01T08:00:00Z");
  EXPECT_EQ(grid.rows(), 144);
  EXPECT_EQ(grid.day(47), day);
  EXPECT_EQ(grid.day(48), day + 1);
  EXPECT_EQ(grid.first_row_of(day - 5), 0);
  EXPECT_EQ(grid.first_row_of(day + 5), 144);
  EXPECT_EQ(make_grid(grid.step, grid.utc_offset, day + 1, day + 1).first_step(), grid.first_step() + 48);
  EXPECT_THAT([] { make_grid(7 * kMinute, 0, 0, 0); }, is_refused_with("7min", "divide"));
  EXPECT_THAT([] { make_grid(1, 0, 0, 1000); }, is_refused_with("limit"));
}

}  // namespace
}  // namespace wattsplit
