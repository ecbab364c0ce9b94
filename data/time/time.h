#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wattsplit::inline data {

/// A duration, or an instant counted from 1970-01-01 00:00 UTC.
using Seconds = std::int64_t;
/// A calendar date, counted in days from 1970-01-01.
using Day = std::int64_t;

inline constexpr Seconds kMinute = 60;
inline constexpr Seconds kHour = 60 * kMinute;
inline constexpr Seconds kDay = 24 * kHour;

/// Dates outside these years are taken for mistakes.
inline constexpr int kFirstYear = 1900;
inline constexpr int kLastYear = 2099;
inline constexpr Seconds kEndOfLastYear = 4'102'444'800;

/// Division that rounds down, also for instants before 1970. The divisor is positive.
constexpr std::int64_t floor_div(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}
constexpr std::int64_t floor_mod(std::int64_t value, std::int64_t divisor) {
  return value - floor_div(value, divisor) * divisor;
}

struct Date {
  int year = 1970;
  int month = 1;  ///< 1 to 12.
  int day = 1;    ///< 1 to 31.
};

Date date_of(Day day);
/// Nothing if the calendar has no such date.
std::optional<Day> day_of(Date date);
/// Monday is 0 and Sunday 6.
constexpr int weekday_of(Day day) { return static_cast<int>(floor_mod(day + 3, 7)); }

/// Reads "2014-03-24". Throws InputError on anything else.
Day parse_date(std::string_view text);
std::string format_date(Day day);

/// "2014-03-24T08:00:00Z". `append_time` allocates nothing, for writing millions of rows.
std::string format_time(Seconds time);
void append_time(std::string& text, Seconds time);

/// Reads a positive whole number and a unit: "30s", "1min", "1h", "1d". Throws InputError on anything else.
Seconds parse_duration(std::string_view text);
/// In the largest unit that divides it.
std::string format_duration(Seconds duration);

}  // namespace wattsplit::inline data
