#include "data/table/remarks.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "data/frame.h"
#include "data/home/vocabulary.h"
#include "data/table/rows.h"
#include "data/table/sample.h"
#include "data/table/words.h"

namespace wattsplit::inline data {
namespace {

using Cells = std::vector<std::string>;

/// From "Time Bucket (America/New_York)", "Date/time UTC" or "Zeit [UTC+1]".
std::optional<std::string> zone_named_in(std::string_view text) {
  for (std::size_t first = 0, end = 0; first < text.size(); first = end + 1) {
    end = std::min(text.find_first_of(" ()[],;=", first), text.size());
    std::string word(text.substr(first, end - first));
    const std::string lower = lower_case(word);
    if (lower.ends_with("_utc") || lower.starts_with("utc_")) return "UTC";
    if (lower.starts_with("utc") || lower.starts_with("gmt")) {
      const std::optional<Seconds> offset = parse_utc_offset(word);
      if (offset) return *offset == 0 ? "UTC" : format_offset(*offset);
    }
    if (word.find('/') != std::string::npos && Zone::exists(word)) return word;
  }
  return std::nullopt;
}

std::optional<std::string> stated_zone(const Layout& layout) {
  if (auto zone = zone_named_in(layout.headers[layout.clock_column.value_or(layout.time_column)])) return zone;
  if (auto zone = zone_named_in(layout.headers[layout.time_column])) return zone;
  for (std::size_t column = 0; column < layout.headers.size(); ++column) {
    const auto same = [&](const Cells& row) { return row[column] == layout.first_rows[0][column]; };
    if (mentions(layout.headers[column], Topic::zone) && std::ranges::all_of(layout.first_rows, same))
      return zone_named_in(layout.first_rows[0][column]);
  }
  for (const Cells& row : layout.title) {
    const std::string line = fmt::to_string(fmt::join(row, " "));
    if (!mentions(line, Topic::zone) && !has_word(line, {"times", "timestamps"})) continue;
    if (auto zone = zone_named_in(line)) return zone;
  }
  return std::nullopt;
}

/// Tables may stand side by side, each with its own times. Those whose times are not the file's are left out.
void leave_out_other_tables(TableFile& file) {
  const Layout& layout = file.layout;
  std::size_t own_time = layout.time_column;
  for (std::size_t column = 0; column < layout.headers.size(); ++column) {
    if (layout.headers[column] == layout.headers[layout.time_column]) own_time = column;
    const auto agrees = [&](const Cells& row) { return row[own_time] == row[layout.time_column]; };
    if (!std::ranges::all_of(layout.first_rows, agrees)) file.channels[column].listed = false;
  }
}

/// Gives each of the columns that share a header the title above it, or else its number.
void tell_twins_apart(TableFile& file) {
  std::map<std::string, std::vector<std::size_t>> by_header;
  for (std::size_t column = 0; column < file.channels.size(); ++column)
    by_header[file.channels[column].header].push_back(column);
  const Cells above = file.layout.title.empty() ? Cells() : file.layout.title.back();
  const auto title_of = [&](std::size_t column) -> std::string {
    if (above.size() != file.channels.size()) return "";
    while (column > 0 && above[column].empty()) --column;
    return above[column];
  };
  for (const auto& [header, columns] : by_header) {
    if (columns.size() < 2 || header.empty()) continue;
    const auto listed =
        std::ranges::count_if(columns, [&](std::size_t column) { return file.channels[column].listed; });
    std::set<std::string> titles;
    for (const std::size_t column : columns) titles.insert(title_of(column));
    for (const std::size_t column : columns) {
      Channel& channel = file.channels[column];
      if (channel.listed) describe(channel, title_of(column) + ' ' + header, "");
      if (channel.listed && listed == 1) continue;
      channel.header = titles.size() == columns.size() ? fmt::format("{}: {}", title_of(column), header)
                                                       : fmt::format("{} (column{})", header, column + 1);
    }
  }
}

/// No reading is so large and so steady.
bool holds_a_meters_number(const Layout& layout, std::size_t column) {
  constexpr double kLeast = 1e7;
  const std::string& first = layout.first_rows[0][column];
  return layout.first_rows.size() > 2 && parse_ungrouped(first) >= kLeast &&
         std::ranges::all_of(layout.first_rows, [&](const Cells& row) { return row[column] == first; });
}

/// As in "360 W" and, further down, "1.62 kW". The readings come out in the source's unit, or else in the first one.
void read_units_in_cells(TableFile& file, std::size_t column) {
  const auto first = std::ranges::find_if(file.layout.first_rows,
                                          [&](const Cells& row) { return split_quantity(row[column]).has_value(); });
  if (first == file.layout.first_rows.end()) return;
  const std::string unit(split_quantity((*first)[column])->unit);
  Channel& channel = file.channels[column];
  describe(channel, channel.header, unit);
  std::optional<Unit> wanted = unit_in_header(unit);
  if (wanted && file.source.unit && is_energy(*file.source.unit) == is_energy(*wanted))
    channel.unit = wanted = file.source.unit;
  file.cells[column].holds_number = true;
  file.cells[column].decode = [column, unit, wanted](RowReader& rows) {
    const std::optional<Measurement> cell = split_quantity(rows.cell(column));
    if (!cell) return rows.number(column);
    const std::optional<Unit> own = unit_in_header(cell->unit);
    const bool converts = own && wanted && is_energy(*own) == is_energy(*wanted);
    if (!converts && cell->unit != unit) return rows.number(column);  // Which refuses it.
    return rows.number_in(cell->number, column) * (converts ? to_watts(1, *own, 1) / to_watts(1, *wanted, 1) : 1);
  };
}

/// The one unit that the title states. One beside a number, as in "Contract: 6 kW", is not the readings'.
std::optional<std::string> unit_in_title(const Layout::Rows& title) {
  std::map<Unit, std::string> found;
  for (std::size_t row = 0; row < title.size(); ++row) {
    for (std::size_t column = 0; column < title[row].size(); ++column) {
      const std::string& cell = title[row][column];
      const std::optional<Unit> unit = unit_in_header(cell);
      if (!unit) continue;
      const bool is_labelled =
          (column > 0 && mentions(title[row][column - 1], Topic::unit)) ||
          (row > 0 && column < title[row - 1].size() && mentions(title[row - 1][column], Topic::unit));
      if (is_labelled) return cell;
      // A lone "W" may be an initial, or the west in an address.
      const bool is_plain = is_unit_alone(cell) || cell.find_first_of("([") != std::string::npos ||
                            (*unit != Unit::w && !has_word(cell, {"va"}));
      const std::string spaced = spaced_words(cell);
      const std::vector<std::string_view> words = words_of(spaced);
      const auto is_amount = [](std::string_view number, std::string_view next) {
        return is_digit(number.back()) && unit_in_header(next);
      };
      if (is_plain && std::ranges::none_of(title[row], is_value) &&
          std::ranges::adjacent_find(words, is_amount) == words.end())
        found.emplace(*unit, cell);
    }
  }
  if (found.size() != 1) return std::nullopt;
  return std::string(unit_name(found.begin()->first));
}

/// Each row may fill only the column of the tariff in force. The others then read 0, and are not missing.
void let_tariffs_take_turns(TableFile& file) {
  for (const bool exports : {false, true}) {
    std::vector<std::size_t> tariffs;
    for (std::size_t i = 0; i < file.channels.size(); ++i) {
      const Channel& channel = file.channels[i];
      if (channel.listed && is_tariff(channel) && is_export(channel) == exports && !file.cells[i].decode)
        tariffs.push_back(i);
    }
    const auto fills_several = [&](const Cells& row) {
      return std::ranges::count_if(tariffs, [&](std::size_t column) { return !row[column].empty(); }) > 1;
    };
    constexpr std::size_t kMostTariffs = 8;
    if (tariffs.size() < 2 || tariffs.size() > kMostTariffs ||
        std::ranges::any_of(file.layout.first_rows, fills_several))
      continue;
    for (const std::size_t column : tariffs) {
      file.channels[column].doubtful = false;
      file.cells[column].holds_number = true;
      file.cells[column].decode = [tariffs, column](RowReader& rows) {
        const auto is_filled = [&](std::size_t other) { return !rows.cell(other).empty(); };
        return !is_filled(column) && std::ranges::any_of(tariffs, is_filled) ? 0 : rows.number(column);
      };
    }
  }
}

}  // namespace

void heed_columns(TableFile& file) {
  if (const std::optional<std::string> zone = stated_zone(file.layout)) {
    file.stamp_zone = zone;
    if (zone->find('/') != std::string::npos) file.local_zone = zone;
  }
  leave_out_other_tables(file);
  tell_twins_apart(file);
  for (std::size_t column = 0; column < file.channels.size(); ++column) {
    Channel& channel = file.channels[column];
    if (!channel.listed) continue;
    read_units_in_cells(file, column);
    if (!channel.unit && holds_a_meters_number(file.layout, column)) channel.measure = Measure::other;
  }
}

void heed_title(TableFile& file) {
  if (file.series_columns.empty()) let_tariffs_take_turns(file);
  const std::optional<std::string> unit = unit_in_title(file.layout.title);
  std::vector<Channel*> meters;
  for (Channel& channel : file.channels) {
    if (!channel.listed || !is_electric(channel.measure)) continue;
    if (unit && !channel.unit) describe(channel, channel.header, *unit);
    meters.push_back(&channel);
  }
  if (meters.size() != 1 || mentions(meters[0]->header, Topic::use) || is_import(*meters[0])) return;
  // As in a line "Direction;Injection". The name of a street or of a plan is longer.
  for (const Cells& row : file.layout.title) {
    for (const std::string& cell : row) {
      if (words_of(cell).size() == 1 && (mentions(cell, Topic::export_) || mentions(cell, Topic::production)))
        meters[0]->remarks += ' ' + cell;
    }
  }
}

}  // namespace wattsplit::inline data
