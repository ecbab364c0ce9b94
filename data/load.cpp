#include "data/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "data/home/readings.h"
#include "data/table/text.h"
#include "data/weather/interpolate.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

/// One source's share of a power column: a sum of its meters.
struct PowerPart {
  struct Addend {
    Meter* meter;
    float sign;
  };
  std::string file;
  std::vector<Addend> addends;

  Seconds interval() const {
    Seconds longest = 0;
    for (const Addend& addend : addends) longest = std::max(longest, addend.meter->interval());
    return longest;
  }
};

struct Weather {
  Table readings{.columns = {{}}};  ///< From all sources, without the missing ones.
  Interpolation interpolation = Interpolation::linear;
  std::optional<Seconds> max_gap;
};

/// All that a home's files hold, by our names.
struct Readings {
  std::deque<SourceReadings> sources;  ///< A deque, as `power` points into it.
  std::map<std::string, std::vector<PowerPart>> power;
  std::map<std::string, Weather> weather;
  std::string main_name;  ///< Of the power column that sets the default step.
};

/// Adds the sum of the terms, at the times that all of them have.
void add_weather(Table& weather, std::span<const Term> terms, std::span<const ChannelReadings> channels) {
  for (const Seconds time : channels[0].weather.times) {
    double sum = 0;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const Table& term = channels[i].weather;
      const auto found = std::ranges::lower_bound(term.times, time);
      const bool has_time = found != term.times.end() && *found == time;
      sum += has_time ? terms[i].sign * term.columns[0][found - term.times.begin()] : kMissing;
    }
    if (std::isnan(sum)) continue;
    weather.times.push_back(time);
    weather.columns[0].push_back(sum);
  }
}

PowerPart power_part(const Source& source, std::span<const Term> terms, std::span<ChannelReadings> channels) {
  PowerPart part{source.file.string()};
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (channels[i].meter->fault()) throw InputError("{}", *channels[i].meter->fault());
    part.addends.push_back({&*channels[i].meter, terms[i].sign});
  }
  return part;
}

/// The channels that a column sums, with a note wherever its headers do not make that plain.
std::vector<Term> terms_of(const SourceColumn& column, const Source& source, const Catalogue& catalogue,
                           std::vector<std::string>& notes) {
  if (column.headers.empty()) throw InputError("{}: \"{}\" needs a header", source.file.string(), column.name);
  std::vector<Term> terms;
  for (const std::string& header : column.headers)
    std::ranges::copy(catalogue.terms(header), std::back_inserter(terms));
  std::vector<std::string> headers;
  for (const Term& term : terms) {
    const Channel& channel = catalogue.channels()[term.channel];
    const Channel& first = catalogue.channels()[terms[0].channel];
    headers.push_back(in_quotes(channel.header));
    if (is_electric(channel.measure) && is_electric(first.measure) && channel.measure != first.measure) {
      notes.push_back(fmt::format("{}: \"{}\" adds {} power to {} power", source.file.string(), column.name,
                                  measure_name(channel.measure), measure_name(first.measure)));
    }
  }
  if (terms.size() > column.headers.size()) {
    notes.push_back(
        fmt::format("{}: \"{}\" is the sum of {}", source.file.string(), column.name, fmt::join(headers, ", ")));
  }
  return terms;
}

void add_source(Readings& readings, const Source& source, const Home& home, Frame& frame) {
  const Catalogue catalogue(source);
  std::vector<std::vector<Term>> sums;
  std::vector<ChannelRequest> requests;
  for (const SourceColumn& column : source.columns) {
    for (const Term& term : sums.emplace_back(terms_of(column, source, catalogue, frame.notes))) {
      requests.push_back({term.channel, column.quantity, column.missing});
    }
  }
  SourceReadings& read =
      readings.sources.emplace_back(read_source(source, catalogue, requests, {frame.zone, home.step}));
  frame.notes.insert(frame.notes.end(), read.summary.notes.begin(), read.summary.notes.end());
  if (read.used_default_zone && !home.timezone) frame.notes.push_back(note_on_utc(source));

  std::span<ChannelReadings> channels = read.channels;
  for (std::size_t i = 0; i < sums.size(); channels = channels.subspan(sums[i++].size())) {
    const SourceColumn& column = source.columns[i];
    for (std::size_t term = 0; term < sums[i].size(); ++term) {
      if (channels[term].rows > 0) continue;
      throw InputError("{}: there are no rows of {}", source.file.string(),
                       in_quotes(catalogue.channels()[sums[i][term].channel].header));
    }
    if (column.quantity == Quantity::power) {
      readings.power[column.name].push_back(power_part(source, sums[i], channels));
      if (readings.main_name.empty() || column.name == "mains") {
        readings.main_name = column.name;
        frame.clock_zone = source.timezone.value_or(frame.zone.name());
      }
    } else {
      Weather& weather = readings.weather[column.name];
      add_weather(weather.readings, sums[i], channels);
      weather.interpolation = source.interpolate;
      weather.max_gap = source.max_gap;
    }
  }
}

Seconds default_step(const std::vector<PowerPart>& parts) {
  for (const PowerPart& part : parts) {
    if (part.interval() > 0) continue;
    throw InputError("{}: one row is too few to tell the meter's interval; set \"step\"", part.file);
  }
  return step_for_interval(std::ranges::max_element(parts, {}, &PowerPart::interval)->interval());
}

/// The times of the first and last power readings.
struct Span {
  Seconds first = std::numeric_limits<Seconds>::max();
  Seconds last = std::numeric_limits<Seconds>::min();
};

/// When all the part's meters have begun and none has ended. Also checks that they are fine enough for the step.
Span span_of(const PowerPart& part, Seconds step) {
  Span span{std::numeric_limits<Seconds>::min(), std::numeric_limits<Seconds>::max()};
  for (const PowerPart::Addend& addend : part.addends) {
    const Meter& meter = *addend.meter;
    if (meter.is_coarser_than(step)) throw TooCoarse(part.file, meter.interval(), step);
    if (!meter.span()) return {};
    span = {std::max(span.first, meter.span()->first), std::min(span.last, meter.span()->last)};
  }
  return span;
}

Span power_span(const Readings& readings, Seconds step) {
  Span span;
  for (const auto& [name, parts] : readings.power) {
    for (const PowerPart& part : parts) {
      const Span own = span_of(part, step);
      if (own.first <= own.last) span = {std::min(span.first, own.first), std::max(span.last, own.last)};
    }
  }
  if (span.last < span.first) {
    throw InputError("{}: every reading of \"{}\" is missing", readings.power.at(readings.main_name)[0].file,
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

StepMeans means_of(const PowerPart& part, const Grid& grid) {
  StepMeans sum = part.addends[0].meter->take_means(grid);
  if (part.addends[0].sign < 0) std::ranges::transform(sum.watts, sum.watts.begin(), std::negate());
  for (const auto& [meter, sign] : std::span(part.addends).subspan(1)) sum.add(meter->take_means(grid), sign);
  return sum;
}

Column power_column(const std::vector<PowerPart>& parts, const Grid& grid) {
  StepMeans means = means_of(parts[0], grid);
  for (const PowerPart& part : std::span(parts).subspan(1)) means.join(means_of(part, grid));
  return std::move(means).column(grid.step);
}

Column weather_column(std::string_view name, Weather& weather, const Grid& grid) {
  Clashes averaged;
  sort_rows(weather.readings, averaged);
  const Column readings(weather.readings.columns[0].begin(), weather.readings.columns[0].end());
  Column values = align_weather(weather.readings.times, readings, grid, weather.interpolation, weather.max_gap);
  // A spline overshoots beside a sudden shower or sunrise.
  const bool never_negative = name.starts_with("precipitation") || name.starts_with("irradiance");
  if (never_negative && weather.interpolation == Interpolation::cubic) {
    std::ranges::replace_if(values, [](float value) { return value < 0; }, 0.0F);
  }
  return values;
}

}  // namespace

Seconds step_for_interval(Seconds interval) {
  // A logger's clock may run a little slow.
  Seconds step = std::min(interval, kDay);
  for (Seconds shorter = step; 50 * shorter >= 49 * step; --shorter) {
    if (kDay % shorter == 0) return shorter;
  }
  while (kDay % step != 0) ++step;
  return step;
}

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

  for (const auto& [name, parts] : readings.power) frame.columns[name] = power_column(parts, frame.grid);
  for (auto& [name, weather] : readings.weather) frame.columns[name] = weather_column(name, weather, frame.grid);
  return frame;
}

}  // namespace wattsplit::inline data
