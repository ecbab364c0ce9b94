#include "data/table/long_form.h"

#include <utility>

#include "data/table/rows.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

std::optional<std::size_t> unit_column(const Layout& layout) {
  return column_named(layout, {"unit", "units", "unit_of_measurement", "uom", "eenheid", "unité", "einheit"});
}

/// Headers that only a column of series has.
std::optional<std::size_t> certain_series_column(const Layout& layout) {
  return column_named(layout, {"entity_id", "statistic_id", "register", "registre"});
}

/// True if, in at least a third of the first rows, the time stays the same and this column changes.
bool changes_within_a_time(const Layout& layout, std::size_t column) {
  const std::size_t clock = layout.clock_column.value_or(layout.time_column);
  std::size_t changes = 0;
  for (std::size_t i = 1; i < layout.first_rows.size(); ++i) {
    const auto same = [&](std::size_t at) { return layout.first_rows[i][at] == layout.first_rows[i - 1][at]; };
    changes += same(layout.time_column) && same(clock) && !same(column) ? 1 : 0;
  }
  return layout.date_parts == 0 && changes >= 2 && 3 * changes >= layout.first_rows.size();
}

std::optional<std::size_t> likely_series_column(const Layout& layout) {
  const std::optional<std::size_t> named =
      column_named(layout, {"sensor", "sensor_id", "entity", "device", "device_id", "meter", "meter_id", "channel",
                            "circuit", "appliance", "series", "name"});
  if (named && (layout.contents[*named] == Content::text || changes_within_a_time(layout, *named))) return named;
  for (std::size_t column = 0; column < layout.headers.size(); ++column) {
    if (layout.contents[column] == Content::text && changes_within_a_time(layout, column)) return column;
  }
  return std::nullopt;
}

std::vector<std::size_t> value_columns(const TableFile& file, std::size_t series_column) {
  if (const auto named = column_named(file.layout, {"state", "value", "volume"})) return {*named};
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < file.channels.size(); ++column) {
    if (column != series_column && file.channels[column].listed) columns.push_back(column);
  }
  return columns;
}

struct Series {
  std::string name;
  std::string unit;
  bool has_numbers = false;
  bool has_text = false;
};

/// In order of appearance.
std::vector<Series> skim(const TableFile& file, std::size_t series_column, std::size_t value_column) {
  const std::optional<std::size_t> units = unit_column(file.layout);
  std::vector<Series> found;
  std::map<std::string, std::size_t, std::less<>> places;
  for (RowReader rows(file.source, file.layout, {}); rows.next();) {
    const std::string_view name = rows.cell(series_column);
    auto place = places.find(name);
    if (place == places.end()) {
      if (!rows.stamp()) continue;  // A closing row, or a fault that reading will report.
      if (found.size() == kMaxSeries) throw InputError("{}: past the limit of {} series", rows.place(), kMaxSeries);
      place = places.emplace(name, found.size()).first;
      found.push_back({.name = std::string(name)});
    }
    Series& series = found[place->second];
    if (!series.has_numbers) {
      series.has_numbers = is_number(rows.cell(value_column));
      series.has_text |= !series.has_numbers && !means_no_reading(rows.cell(value_column));
    }
    const std::string_view unit = units ? rows.cell(*units) : "";
    if (series.unit.empty()) series.unit = unit;
    if (!unit.empty() && unit != series.unit && simplified(unit) != simplified(series.unit)) {
      throw InputError("{}: the unit of {} changes from {} to {}; split the file there", rows.place(), in_quotes(name),
                       in_quotes(series.unit), in_quotes(unit));
    }
  }
  return found;
}

/// `words` are all that is known of the channel, and `unit` is from a column of units.
void describe(Channel& channel, const std::string& words, const std::string& unit) {
  channel.measure = measure_in_header(words + ' ' + unit);
  if (const std::optional<Unit> stated = unit_in_header(unit.empty() ? words : unit)) channel.unit = stated;
  if (unit.empty()) return;
  channel.other_unit = unit;
  if (!channel.unit && is_electric(channel.measure)) channel.measure = Measure::other;
}

void use_series(TableFile& file, std::size_t series_column, const std::vector<Series>& all,
                const std::vector<std::size_t>& columns) {
  if (all.size() * columns.size() > kMaxSeries)
    throw InputError("{}: past the limit of {} series", file.place, kMaxSeries);
  const std::vector<Channel> by_column = std::exchange(file.channels, {});
  file.cells.clear();
  for (const Series& series : all) {
    for (const std::size_t column : columns) {
      Channel channel = by_column[column];
      describe(channel, series.name + ' ' + channel.header, series.unit);
      if (all.size() == 1) channel.label = channel.header;
      channel.header = columns.size() == 1 ? series.name : series.name + ": " + channel.header;
      channel.listed = series.has_numbers || !series.has_text;
      channel.doubtful = false;
      file.channels.push_back(channel);
      file.cells.push_back({.column = column, .series = series.name});
    }
  }
  file.series_column = series_column;
  file.shares_times = false;
  file.format = "table with a row for each meter";
}

}  // namespace

void find_series(TableFile& file) {
  const std::optional<std::size_t> certain = certain_series_column(file.layout);
  if (const std::optional<std::size_t> column = certain ? certain : likely_series_column(file.layout)) {
    const std::vector<std::size_t> columns = value_columns(file, *column);
    file.hold_in_memory();
    const std::vector<Series> all = columns.empty() ? std::vector<Series>() : skim(file, *column, columns[0]);
    if (all.size() > (certain ? 0 : 1)) return use_series(file, *column, all, columns);
  }
  if (const std::optional<std::size_t> units = unit_column(file.layout)) {
    const std::string& unit = file.layout.first_rows[0][*units];
    for (Channel& channel : file.channels) {
      if (!channel.unit && is_electric(channel.measure) && unit_in_header(unit))
        describe(channel, channel.header, unit);
    }
  }
}

}  // namespace wattsplit::inline data
