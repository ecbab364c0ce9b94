#include "data/home/load_all.h"

#include <algorithm>

#include "data/home/readings.h"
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
  const Inspection inspection = inspect(source, home.timezone);
  for (const ColumnReport& report : inspection.columns) {
    if (report.readings == 0) continue;
    const Channel& channel = catalogue.channels()[catalogue.terms(report.header)[0].channel];
    const bool electric = is_electric(report.kind);
    std::string name = electric ? header_in_watts(channel) : report.header;
    const bool taken =
        std::ranges::count(source.columns, name, &SourceColumn::name) > 0 ||
        (name != report.header && std::ranges::count(inspection.columns, name, &ColumnReport::header) > 0);
    source.columns.push_back({taken ? fmt::format("{} in W", report.header) : name,
                              {report.header},
                              {},
                              electric ? Quantity::power : Quantity::weather});
  }
  if (source.columns.empty()) throw InputError("{}: it has no readings", source.file.string());
  if (!home.step && inspection.step > 0 && !catalogue.recordings()[0]->shares_times)
    home.step = step_for_meters(inspection.step);
}

void load_weather_alone(const Home& home, const Catalogue& catalogue, NamedTable& all) {
  const Source& source = home.sources[0];
  if (home.step || home.from || home.to)
    throw InputError("{}: \"step\", \"from\" and \"to\" need a power column", source.file.string());
  std::vector<ChannelRequest> requests;
  for (const SourceColumn& column : source.columns) {
    if (column.headers.size() != 1) throw InputError("{}: without a power column, give one header", column.name);
    requests.push_back({catalogue.terms(column.headers[0])[0].channel, Quantity::weather, column.missing});
  }
  const SourceReadings read = read_source(source, catalogue, requests, {Zone(all.zone)});
  all.notes = read.summary.notes;
  if (read.used_default_zone && !home.timezone) all.notes.push_back(note_on_utc(source));
  for (const ChannelReadings& channel : read.channels)
    std::ranges::copy(channel.weather.times, std::back_inserter(all.table.times));
  std::ranges::sort(all.table.times);
  all.table.times.erase(std::ranges::unique(all.table.times).begin(), all.table.times.end());
  for (const ChannelReadings& channel : read.channels) {
    std::vector<double>& column = all.table.columns.emplace_back(all.table.times.size(), kMissing);
    for (std::size_t row = 0; row < channel.weather.times.size(); ++row) {
      const auto place = std::ranges::lower_bound(all.table.times, channel.weather.times[row]);
      column[place - all.table.times.begin()] = channel.weather.columns[0][row];
    }
  }
}

}  // namespace

NamedTable load_all(Home home) {
  const Source& source = home.sources.at(0);
  const Catalogue catalogue(source);
  if (!home.timezone) home.timezone = catalogue.recordings()[0]->local_zone;
  if (source.columns.empty()) list_all_columns(home, catalogue);

  NamedTable all{.zone = home.timezone.value_or("UTC")};
  bool has_power = false;
  for (SourceColumn& column : home.sources[0].columns) {
    const Channel& channel = catalogue.channels()[catalogue.terms(column.headers.at(0))[0].channel];
    if (is_electric(channel.measure)) column.quantity = Quantity::power;
    all.names.push_back(column.name);
    if (column.quantity != Quantity::power) continue;
    has_power = true;
    all.converted |= source.unit.value_or(channel.unit.value_or(Unit::w)) != Unit::w;
  }
  if (!has_power) {
    load_weather_alone(home, catalogue, all);
    return all;
  }
  const Frame frame = load_home(home);
  all.notes = frame.notes;
  for (std::size_t row = frame.span_begin; row < frame.span_end; ++row) all.table.times.push_back(frame.grid.time(row));
  for (const std::string& name : all.names) {
    const auto rows = std::span(frame.column(name)).subspan(frame.span_begin, frame.span_end - frame.span_begin);
    all.table.columns.emplace_back(rows.begin(), rows.end());
  }
  return all;
}

}  // namespace wattsplit::inline data
