#include "data/home/load_all.h"

#include <algorithm>

#include "data/home/columns.h"
#include "data/home/mains.h"
#include "data/home/vocabulary.h"
#include "data/load.h"
#include "data/table/text.h"

namespace wattsplit::inline data {
namespace {

std::string header_in_watts(const Channel& channel) {
  const char* watts = channel.measure == Measure::apparent ? "VA" : channel.measure == Measure::reactive ? "var" : "W";
  const std::string& header = channel.header;
  if (unit_in_header(header).value_or(Unit::w) == Unit::w) return header;
  for (const std::string_view word : words_of(header)) {
    if (unit_in_header(word).value_or(Unit::w) == Unit::w) continue;
    std::string rewritten = std::string(header).replace(word.data() - header.data(), word.size(), watts);
    if (word.size() <= 5 && unit_in_header(rewritten) == Unit::w) return rewritten;
  }
  return fmt::format("{} in {}", header, watts);
}

void list_all_columns(Home& home, const Catalogue& catalogue) {
  Source& source = home.sources[0];
  const std::vector<std::size_t> candidates = mains_candidates(catalogue);
  for (const Channel& channel : catalogue.channels()) {
    if (!channel.listed) continue;
    const bool electric = is_electric(channel.measure);
    std::string name = electric ? header_in_watts(channel) : channel.header;
    if (std::ranges::count(source.columns, name, &SourceColumn::name) > 0 ||
        (name != channel.header && std::ranges::count(catalogue.channels(), name, &Channel::header) > 0))
      name = fmt::format("{} in W", channel.header);
    source.columns.push_back({name, {channel.header}, {}, electric ? Quantity::power : Quantity::weather, true});
    const bool may_be_whole = is_labelled_mains(channel) || is_named_mains(channel) || has_general_name(channel);
    if (may_be_whole && candidates.size() == 1 && &catalogue.channels()[candidates[0]] == &channel) home.mains = name;
  }
  if (source.columns.empty()) throw InputError("{}: no column holds numbers", catalogue.recordings()[0]->place);
  home.demands.any_meter = true;
  if (!catalogue.recordings()[0]->shares_times) home.finest_step = kStepOfUnalignedMeters;
}

void add_weather_alone(const Home& home, const HomeReadings& readings, NamedTable& all) {
  const Source& source = home.sources[0];
  if (home.step || home.from || home.to)
    throw InputError("{}: a step, a start and an end need a power column", source.file.string());
  all.notes = readings.notes;
  std::erase_if(all.names, [&](const std::string& name) { return !readings.weather.contains(name); });
  if (all.names.empty()) throw InputError("{}: it has no readings", source.file.string());
  std::vector<WeatherSeries> columns;
  std::vector<Seconds>& times = all.table.times;
  for (const std::string& name : all.names)
    columns.emplace_back(weather_readings(readings.weather.at(name))).for_each([&](Seconds time, float) {
      times.push_back(time);
    });
  std::ranges::sort(times);
  times.erase(std::ranges::unique(times).begin(), times.end());
  for (const WeatherSeries& series : columns) {
    std::vector<double>& column = all.table.columns.emplace_back(times.size(), kMissing);
    series.for_each(
        [&](Seconds time, float value) { column[std::ranges::lower_bound(times, time) - times.begin()] = value; });
  }
}

}  // namespace

NamedTable load_all(Home home) {
  Source& source = home.sources.at(0);
  const Catalogue& catalogue = *(source.catalogue = source.open());
  if (!home.timezone) home.timezone = catalogue.recordings()[0]->local_zone;
  if (source.columns.empty()) list_all_columns(home, catalogue);

  NamedTable all{.zone = home.timezone.value_or("UTC")};
  for (SourceColumn& column : source.columns) {
    const Channel& channel = catalogue.channel(column.headers.at(0));
    if (is_electric(channel.measure)) column.quantity = Quantity::power;
    all.names.push_back(column.name);
    if (column.quantity == Quantity::power)
      all.converted |= source.unit.value_or(channel.unit.value_or(Unit::w)) != Unit::w;
  }
  HomeReadings readings = gather_readings(home);
  if (readings.power.empty()) {
    add_weather_alone(home, readings, all);
    return all;
  }
  const Frame frame = put_on_grid(home, std::move(readings));
  all.notes = frame.notes;
  std::erase_if(all.names, [&](const std::string& name) { return !frame.has(name); });
  for (std::size_t row = frame.span_begin; row < frame.span_end; ++row) all.table.times.push_back(frame.grid.time(row));
  for (const std::string& name : all.names) {
    const auto rows = std::span(frame.column(name)).subspan(frame.span_begin, frame.span_end - frame.span_begin);
    all.table.columns.emplace_back(rows.begin(), rows.end());
  }
  return all;
}

}  // namespace wattsplit::inline data
