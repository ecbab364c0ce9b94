#include "data/time/time.h"

#include <array>
#include <charconv>
#include <chrono>

#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

struct DurationUnit {
  std::string_view name;
  Seconds length;
};
constexpr std::array<DurationUnit, 4> kDurationUnits = {{{"d", kDay}, {"h", kHour}, {"min", kMinute}, {"s", 1}}};

/// Removes a number from the front of `text`. Gives 0 if there is none.
int consume_number(std::string_view& text) {
  int number = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
  return number;
}

void append_pair(std::string& text, std::int64_t number, std::string_view after) {
  text += static_cast<char>('0' + number / 10);
  text += static_cast<char>('0' + number % 10);
  text += after;
}

void append_date(std::string& text, Day day) {
  const Date date = date_of(day);
  append_pair(text, date.year / 100, "");
  append_pair(text, date.year % 100, "-");
  append_pair(text, date.month, "-");
  append_pair(text, date.day, "");
}

}  // namespace

Date date_of(Day day) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};
  return {int(date.year()), int(unsigned(date.month())), int(unsigned(date.day()))};
}

std::optional<Day> day_of(Date date) {
  // std::chrono keeps only the low bits of larger numbers.
  if (unsigned(date.year) > 9999 || unsigned(date.month) > 12 || unsigned(date.day) > 31) return std::nullopt;
  const auto civil = std::chrono::year(date.year) / date.month / date.day;
  if (!civil.ok()) return std::nullopt;
  return std::chrono::sys_days(civil).time_since_epoch().count();
}

Day parse_date(std::string_view text) {
  std::string_view rest = text;
  Date date{consume_number(rest), 0, 0};
  if (consume(rest, "-")) date.month = consume_number(rest);
  if (consume(rest, "-")) date.day = consume_number(rest);
  const std::optional<Day> day = day_of(date);
  if (!day || !rest.empty() || date.year < kFirstYear || date.year > kLastYear) {
    throw InputError("{} is not a date from {} to {}; write it as year-month-day, like 2024-03-31", in_quotes(text),
                     kFirstYear, kLastYear);
  }
  return *day;
}

std::string format_date(Day day) {
  std::string text;
  append_date(text, day);
  return text;
}

void append_time(std::string& text, Seconds time) {
  append_date(text, floor_div(time, kDay));
  text += 'T';
  const Seconds clock = floor_mod(time, kDay);
  append_pair(text, clock / kHour, ":");
  append_pair(text, clock % kHour / kMinute, ":");
  append_pair(text, clock % kMinute, "Z");
}

std::string format_time(Seconds time) {
  std::string text;
  append_time(text, time);
  return text;
}

Seconds parse_duration(std::string_view text) {
  std::string_view rest = text;
  const int count = consume_number(rest);
  for (const DurationUnit& unit : kDurationUnits) {
    if (count > 0 && trimmed(rest) == unit.name) return count * unit.length;
  }
  throw InputError("{} is not a duration; write a whole number and a unit, like 30s, 15min, 1h or 1d", in_quotes(text));
}

std::string format_duration(Seconds duration) {
  const DurationUnit* unit = kDurationUnits.data();
  while (duration % unit->length != 0) ++unit;
  return fmt::format("{}{}", duration / unit->length, unit->name);
}

}  // namespace wattsplit::inline data
