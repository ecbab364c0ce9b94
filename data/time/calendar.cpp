#include "data/time/calendar.h"

#include <array>
#include <cmath>
#include <numbers>

#include "data/table/text.h"
#include "support/error.h"
#include "support/names.h"

namespace wattsplit::inline data {
namespace {

struct Calendar {
  const Grid& grid;
  const Zone& zone;
  const Holidays& holidays;
};

/// [channel][row], all zero before an input is written.
using Channels = std::vector<Column>;

void mark_day(const Grid& grid, Day day, Column& channel) {
  std::fill_n(&channel[grid.first_row_of(day)], grid.steps_per_day(), 1.0F);
}

/// One-hot: marks each day in the channel that `Category` gives it, if there is such a channel.
template <int (*Category)(Day)>
void write_category(const Calendar& calendar, Channels& channels) {
  for (Day day = calendar.grid.first_day; day < calendar.grid.day(calendar.grid.rows()); ++day) {
    if (Category(day) < std::ssize(channels)) mark_day(calendar.grid, day, channels[Category(day)]);
  }
}

int month(Day day) { return date_of(day).month - 1; }
int week_of_month(Day day) { return (date_of(day).day - 1) / 7; }
int weekend_or_not(Day day) { return weekday_of(day) >= 5 ? 0 : 1; }

void write_holiday(const Calendar& calendar, Channels& channels) {
  const auto& [grid, zone, holidays] = calendar;
  if (holidays.region.empty() && holidays.dates.empty()) {
    throw InputError("calendar.holiday needs the home's \"holidays\": a region such as \"GB-ENG\", or a list of dates");
  }
  for (const Day day : holidays_between(holidays, grid.first_day, grid.day(grid.rows() - 1))) {
    mark_day(grid, day, channels[0]);
  }
}

void write_dst(const Calendar& calendar, Channels& channels) {
  for (std::size_t row = 0; row < calendar.grid.rows(); ++row) {
    channels[0][row] = calendar.zone.offset_at(calendar.grid.time(row)) > calendar.grid.utc_offset ? 1 : 0;
  }
}

Seconds clock_at(const Calendar& calendar, std::size_t row) {
  const Seconds time = calendar.grid.time(row);
  return floor_mod(time + calendar.zone.offset_at(time), kDay);
}

void write_hour_of_day(const Calendar& calendar, Channels& channels) {
  for (std::size_t row = 0; row < calendar.grid.rows(); ++row) channels[clock_at(calendar, row) / kHour][row] = 1;
}

void write_hour(const Calendar& calendar, Channels& channels) {
  for (std::size_t row = 0; row < calendar.grid.rows(); ++row) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(clock_at(calendar, row)) / kDay;
    channels[0][row] = static_cast<float>(std::sin(angle));
    channels[1][row] = static_cast<float>(std::cos(angle));
  }
}

struct Input {
  std::string_view name;
  std::size_t channels;
  void (*write)(const Calendar&, Channels&);
};

constexpr std::array<Input, 8> kInputs = {{
    {"calendar.month", 12, write_category<month>},
    {"calendar.weekday", 7, write_category<weekday_of>},
    {"calendar.week_of_month", 5, write_category<week_of_month>},
    {"calendar.weekend", 1, write_category<weekend_or_not>},
    {"calendar.holiday", 1, write_holiday},
    {"calendar.dst", 1, write_dst},
    {"calendar.hour", 2, write_hour},
    {"calendar.hour_of_day", 24, write_hour_of_day},
}};

const Input& find_input(std::string_view name) {
  const auto found = std::ranges::find(kInputs, name, &Input::name);
  if (found != kInputs.end()) return *found;
  throw InputError("there is no input {}; the nearest is \"{}\"", in_quotes(name),
                   nearest_name(name, calendar_names()));
}

}  // namespace

std::vector<std::string> calendar_names() {
  std::vector<std::string> names(kInputs.size());
  std::ranges::transform(kInputs, names.begin(), &Input::name);
  return names;
}

std::size_t calendar_channel_count(std::string_view name) { return find_input(name).channels; }

std::vector<Column> calendar_channels(std::string_view name, const Grid& grid, const Zone& zone,
                                      const Holidays& holidays) {
  const Input& input = find_input(name);
  Channels channels(input.channels, Column(grid.rows()));
  input.write({grid, zone, holidays}, channels);
  return channels;
}

}  // namespace wattsplit::inline data
