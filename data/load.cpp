#include "data/load.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "data/derive.h"
#include "data/interpolate.h"
#include "data/power.h"
#include "data/table.h"
#include "support/error.h"

namespace wattsplit {
namespace {

struct Weather {
  Table readings{.columns = {Column()}};  ///< From all sources, without the missing ones.
  Interpolation interpolation = Interpolation::linear;
};

/// All that a home's files hold, by our names.
struct Readings {
  std::deque<Table> tables;  ///< A deque, as `power` points into it.
  std::map<std::string, std::vector<PowerReadings>> power;
  std::map<std::string, Weather> weather;
  std::string main_name;  ///< Of the power column that sets the default step.
};

void add_weather(Weather& weather, const Table& table, std::span<const Column> terms) {
  const Column values = sum_columns({terms.begin(), terms.end()});
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (std::isnan(values[row])) continue;
    weather.readings.times.push_back(table.times[row]);
    weather.readings.columns[0].push_back(values[row]);
  }
}

void add_source(Readings& readings, const Source& source, const Home& home, Frame& frame) {
  const Table& table = readings.tables.emplace_back(read_table(source, frame.zone));
  frame.notes.insert(frame.notes.end(), table.notes.begin(), table.notes.end());
  if (table.used_default_zone && !home.timezone) {
    frame.notes.push_back(fmt::format("{}: its times name no zone, so they are read as UTC", source.file.string()));
  }
  std::size_t first = 0;
  for (const SourceColumn& column : source.columns) {
    if (column.headers.empty()) throw InputError("{}: \"{}\" needs a header", source.file.string(), column.name);
    if (column.quantity == Quantity::power) {
      readings.power[column.name].emplace_back(source, column, table, first, frame.notes);
      if (readings.main_name.empty() || column.name == "mains") readings.main_name = column.name;
    } else {
      add_weather(readings.weather[column.name], table, std::span(table.columns).subspan(first, column.headers.size()));
      readings.weather[column.name].interpolation = source.interpolate;
    }
    first += column.headers.size();
  }
}

/// The main meter's interval, or the next longer one that divides a day.
Seconds default_step(const std::vector<PowerReadings>& meter) {
  const PowerReadings& slowest = *std::ranges::max_element(meter, {}, &PowerReadings::interval);
  if (slowest.interval() == 0) {
    throw InputError("{}: one row is too few to tell the meter's interval; set \"step\"", slowest.file().string());
  }
  // A logger's clock may run a little slow.
  Seconds step = std::min(slowest.interval(), kDay);
  for (Seconds shorter = step; 50 * shorter >= 49 * step; --shorter) {
    if (kDay % shorter == 0) return shorter;
  }
  while (kDay % step != 0) ++step;
  return step;
}

/// The times of the first and last power readings.
struct Span {
  Seconds first = std::numeric_limits<Seconds>::max();
  Seconds last = std::numeric_limits<Seconds>::min();
};

Span power_span(const Readings& readings, Seconds step) {
  Span span;
  for (const auto& [name, parts] : readings.power) {
    for (const PowerReadings& part : parts) {
      if (49 * part.interval() > 50 * step) {
        throw InputError("{}: its readings are {} apart, too far for a step of {}; set a \"step\" at least that long",
                         part.file().string(), format_duration(part.interval()), format_duration(step));
      }
      if (part.empty()) continue;
      span = {std::min(span.first, part.first_time()), std::max(span.last, part.last_time())};
    }
  }
  if (span.last < span.first) {
    throw InputError("{}: every reading of \"{}\" is missing", readings.power.at(readings.main_name)[0].file().string(),
                     readings.main_name);
  }
  return span;
}

Grid grid_for(const Home& home, const Zone& zone, Seconds step, Span span) {
  const Seconds offset = zone.standard_offset(span.last);
  const Day first = floor_div(span.first + offset, kDay);
  const Day last = floor_div(span.last + offset, kDay);
  if (home.from.value_or(first) > last || home.to.value_or(last) < first) {
    throw InputError("the power readings run from {} to {}, so none lies within \"from\" and \"to\"",
                     format_date(first), format_date(last));
  }
  return make_grid(step, offset, home.from.value_or(first), home.to.value_or(last));
}

Column power_column(const std::vector<PowerReadings>& parts, const Grid& grid, const std::vector<Day>& exclude) {
  PowerAverager averager(grid);
  for (const PowerReadings& part : parts) part.add_to(averager, grid.step);
  Column watts = averager.means();
  for (const Day day : exclude) {
    std::fill(watts.data() + grid.first_row_of(day), watts.data() + grid.first_row_of(day + 1), kMissing);
  }
  return watts;
}

Column weather_column(std::string_view name, Weather& weather, const Grid& grid) {
  sort_rows(weather.readings);
  Column values = align_weather(weather.readings.times, weather.readings.columns[0], grid, weather.interpolation);
  // A spline overshoots beside a sudden shower or sunrise.
  const bool never_negative = name.starts_with("precipitation") || name.starts_with("irradiance");
  if (never_negative && weather.interpolation == Interpolation::cubic) {
    std::ranges::replace_if(values, [](float value) { return value < 0; }, 0.0F);
  }
  return values;
}

}  // namespace

Frame load_home(const Home& home) {
  Frame frame{.zone = Zone(home.timezone.value_or("UTC"))};
  Readings readings;
  for (const Source& source : home.sources) add_source(readings, source, home, frame);
  if (readings.power.empty()) throw InputError("no source has a power column, such as \"mains\"");

  const Seconds step = home.step ? *home.step : default_step(readings.power.at(readings.main_name));
  const Span span = power_span(readings, step);
  frame.grid = grid_for(home, frame.zone, step, span);
  frame.span_begin = frame.grid.row_at(span.first);
  frame.span_end = frame.grid.row_at(span.last + step);

  for (const auto& [name, parts] : readings.power) frame.columns[name] = power_column(parts, frame.grid, home.exclude);
  for (auto& [name, weather] : readings.weather) frame.columns[name] = weather_column(name, weather, frame.grid);
  return frame;
}

}  // namespace wattsplit
