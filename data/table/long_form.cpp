#include "data/table/long_form.h"

#include <algorithm>
#include <utility>

#include "data/table/rows.h"
#include "data/table/text.h"
#include "data/table/words.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

using Columns = std::vector<std::size_t>;

std::optional<std::size_t> unit_column(const Layout& layout) {
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < layout.headers.size(); ++column) {
    if (layout.contents[column] == Content::numbers || layout.contents[column] == Content::times) continue;
    if (std::ranges::all_of(layout.first_rows,
                            [&](const auto& row) { return is_unit_alone(row[column]) && row[column] != "W"; }))
      return column;
    if (!found && mentions(layout.headers[column], Topic::unit)) found = column;
  }
  return found;
}

/// The columns that could tell series apart: those of text, and of meters' numbers.
Columns naming_columns(const TableFile& file) {
  constexpr std::size_t kMost = 12;
  const std::optional<std::size_t> of_meters = column_named(file.layout, {"meter", "sensor", "device", "circuit"});
  Columns columns;
  for (std::size_t column = 0; column < file.layout.headers.size() && columns.size() < kMost; ++column) {
    const std::string& header = file.layout.headers[column];
    const bool is_time =
        column == file.layout.time_column || column == file.layout.clock_column || column == file.layout.period_column;
    const bool is_name = file.layout.contents[column] == Content::text || mentions(header, Topic::number) ||
                         mentions(header, Topic::kind) || column == of_meters;
    if (is_name && !is_time && !unit_in_header(header)) columns.push_back(column);
  }
  return columns;
}

/// One pass's record of which time each row has, and which name in each column that could name its series.
class Names {
 public:
  Names(const TableFile& file, Columns columns)
      : columns_(std::move(columns)), names_(columns_.size()), by_row_(columns_.size()) {
    constexpr std::size_t kMostRows = 2'000'000;
    const std::optional<std::size_t> period = file.layout.period_column;
    for (RowReader rows(file.source, file.layout, {}); times_.size() < kMostRows && rows.next();) {
      const Stamp* stamp = rows.stamp();
      if (stamp == nullptr) continue;
      times_.push_back(stamp->clock - stamp->utc_offset.value_or(0) +
                       (period ? parse_period(rows.cell(*period)).value_or(0) : 0));
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        auto name = names_[i].find(rows.cell(columns_[i]));
        if (name == names_[i].end() && names_[i].size() <= kMaxSeries)
          name = names_[i].emplace(rows.cell(columns_[i]), names_[i].size()).first;
        by_row_[i].push_back(name == names_[i].end() ? 0 : name->second);
      }
    }
  }

  /// The fewest columns within which the times no longer repeat. An hour that happens twice is too little to count.
  Columns that_part_times(const Layout& layout, Columns chosen) const {
    for (std::size_t repeats = repeats_within(chosen); repeats >= 2 && 5 * repeats >= times_.size();) {
      const auto rank = [&](std::size_t column) {
        Columns more = chosen;
        more.push_back(column);
        const std::size_t left = count_of(column) > kMaxSeries ? repeats : repeats_within(more);
        return std::tuple(10 * left / repeats, !tells_role(column), !mentions(layout.headers[column], Topic::kind),
                          layout.contents[column] != Content::text, count_of(column));
      };
      const std::size_t best = std::ranges::min(columns_, {}, rank);
      if (std::get<0>(rank(best)) >= 9) break;
      chosen.push_back(best);
      repeats = repeats_within(chosen);
    }
    return chosen;
  }

  bool times_repeat() const { return 20 * repeats_within({}) >= times_.size(); }
  std::size_t count_of(std::size_t column) const { return names_[place_of(column)].size(); }

  /// True if some of its names are of what a home makes or exports, and some are not.
  bool tells_role(std::size_t column) const {
    const auto outflows = std::ranges::count_if(names_[place_of(column)], [](const auto& name) {
      return mentions(name.first, Topic::export_) || mentions(name.first, Topic::production);
    });
    return outflows > 0 && std::cmp_less(outflows, count_of(column));
  }

 private:
  std::size_t place_of(std::size_t column) const { return std::ranges::find(columns_, column) - columns_.begin(); }

  std::size_t repeats_within(const Columns& columns) const {
    std::vector<std::pair<std::uint64_t, Seconds>> rows(times_.size());
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row].second = times_[row];
    for (const std::size_t column : columns) {
      const std::vector<std::uint16_t>& names = by_row_[place_of(column)];
      for (std::size_t row = 0; row < rows.size(); ++row)
        rows[row].first = rows[row].first * (kMaxSeries + 1) + names[row];
    }
    if (!std::ranges::is_sorted(rows)) std::ranges::sort(rows);
    return std::ranges::unique(rows).size();
  }

  Columns columns_;
  std::vector<std::map<std::string, std::uint16_t, std::less<>>> names_;  ///< For each column, numbered as they came.
  std::vector<std::vector<std::uint16_t>> by_row_;                        ///< [column][row]
  std::vector<Seconds> times_;
};

bool says_what_rows_are(std::string_view header) {
  return mentions(header, Topic::kind) || mentions(header, Topic::use) || mentions(header, Topic::import);
}

struct Key {
  Columns columns;
  bool is_certain = false;  ///< It names the series even if there is only one.
  bool take_turns = false;  ///< Each time has a row of only one series, and the others then read 0.
};

Key find_key(TableFile& file) {
  const Layout& layout = file.layout;
  if (const auto certain = column_named(layout, {"entity_id", "statistic_id"})) return {{*certain}, true};
  const Columns candidates = naming_columns(file);
  if (candidates.empty()) return {};
  const auto named =
      column_named(layout, {"register", "registre", "sensor", "sensor_id", "entity", "device", "device_id", "meter",
                            "meter_id", "channel", "circuit", "appliance", "series", "name"});
  // A logger's long file with a column of "OK" is not worth a second pass. A utility's is short.
  constexpr std::size_t kShortFile = 16 << 20;
  const auto same_time = [&](const auto& row, const auto& next) {
    return row[layout.time_column] == next[layout.time_column];
  };
  const bool has_reason =
      named || std::ranges::adjacent_find(layout.first_rows, same_time) != layout.first_rows.end() ||
      std::ranges::any_of(candidates, [&](std::size_t column) { return says_what_rows_are(layout.headers[column]); });
  file.hold_in_memory(has_reason ? file.room : kShortFile);
  if (!has_reason && !file.source.lines) return {};
  const Names names(file, candidates);
  Key key;
  if (named && std::ranges::count(candidates, *named) > 0) {
    key.is_certain = named == column_named(layout, {"register", "registre"});
    if (key.is_certain || (layout.contents[*named] == Content::text && names.count_of(*named) > 1))
      key.columns = {*named};
  }
  key.columns = names.that_part_times(layout, key.columns);
  for (const std::size_t column : key.columns.empty() ? candidates : Columns()) {
    if (says_what_rows_are(layout.headers[column]) && names.tells_role(column))
      return {{column}, false, !names.times_repeat()};
  }
  return key;
}

Columns value_columns(const TableFile& file, const Columns& key) {
  Columns columns;
  if (const auto named = column_named(file.layout, {"state", "value", "volume"})) columns = {*named};
  // Home Assistant's statistics have the state of a counter, and the mean of anything else.
  if (const auto mean = column_named(file.layout, {"mean"}); mean && column_named(file.layout, {"statistic_id"}))
    columns.push_back(*mean);
  if (!columns.empty()) return columns;
  for (std::size_t column = 0; column < file.channels.size(); ++column) {
    const Channel& channel = file.channels[column];
    const bool is_a_name =
        channel.measure == Measure::other && (mentions(channel.header, Topic::number) || channel.doubtful);
    if (std::ranges::count(key, column) == 0 && channel.listed && !is_a_name) columns.push_back(column);
  }
  return columns;
}

struct Series {
  std::string name;
  std::string unit;
  std::string remarks;  ///< What its first row says of its kind.
  bool has_numbers = false;
  bool has_text = false;
  std::size_t rows = 0;
  std::vector<std::string> other_spellings;
};

/// Its ASCII letters and digits in lower case, and the signs that tell "A+" from "A-".
std::string spelling_of(std::string_view name) {
  std::string kept = lower_case(name);
  std::erase_if(kept, [](char c) { return (c < 'a' || c > 'z') && !is_digit(c) && c != '+' && c != '-'; });
  return kept;
}

/// True if the letters of `part` are all in `whole`, in their order, and are most of it.
bool is_within(std::string_view part, std::string_view whole) {
  std::size_t found = 0;
  for (const char letter : whole) found += found < part.size() && part[found] == letter ? 1 : 0;
  return found == part.size() && 3 * part.size() > whole.size();
}

/// A name may have been typed again in a row or two: in another case, with a full stop, or with marks around it or in
/// it. Those rows belong to the one common series that the name is like, which would otherwise lose them unnoticed.
void merge_retyped_names(std::vector<Series>& all) {
  constexpr std::size_t kMostRetyped = 5, kTimesAsCommon = 10;
  for (Series& rare : all) {
    if (rare.rows > kMostRetyped) continue;
    const std::string own = spelling_of(rare.name);
    const bool has_marks =
        std::ranges::any_of(rare.name, [](unsigned char c) { return c < ' ' || c > '~' || c == '<' || c == '*'; });
    std::vector<Series*> like;
    for (Series& common : all) {
      if (common.rows < kTimesAsCommon * rare.rows || own.empty()) continue;
      const std::string other = spelling_of(common.name);
      if (own == other || (has_marks && (is_within(own, other) || is_within(other, own)))) like.push_back(&common);
    }
    if (like.size() != 1) continue;
    like[0]->other_spellings.push_back(rare.name);
    rare.rows = 0;
  }
  std::erase_if(all, [](const Series& series) { return series.rows == 0; });
}

std::string remarks_in(const Layout& layout, const auto& cell_at) {
  std::string remarks;
  for (std::size_t column = 0; column < layout.headers.size(); ++column) {
    if (layout.contents[column] == Content::text && says_what_rows_are(layout.headers[column]))
      remarks.append(" ").append(cell_at(column));
  }
  return remarks;
}

/// In order of appearance.
std::vector<Series> skim(const TableFile& file, const Columns& key, const Columns& values) {
  const std::optional<std::size_t> units = unit_column(file.layout);
  std::vector<Series> found;
  std::map<std::string, std::size_t, std::less<>> places;
  for (RowReader rows(file.source, file.layout, {}); rows.next();) {
    const std::string_view name = rows.joined(key);
    auto place = places.find(name);
    if (place == places.end()) {
      if (!rows.stamp()) continue;  // A closing row, or a fault that reading will report.
      if (found.size() == kMaxSeries) throw InputError("{}: past the limit of {} series", rows.place(), kMaxSeries);
      place = places.emplace(name, found.size()).first;
      found.push_back(
          {std::string(name), "", remarks_in(file.layout, [&](std::size_t column) { return rows.cell(column); })});
    }
    Series& series = found[place->second];
    ++series.rows;
    for (const std::size_t column : series.has_numbers ? Columns() : values) {
      series.has_numbers |= is_number(rows.cell(column)) || split_quantity(rows.cell(column));
      series.has_text |= !series.has_numbers && !means_no_reading(rows.cell(column));
    }
    const std::string_view unit = units ? rows.cell(*units) : "";
    if (series.unit.empty()) series.unit = unit;
    if (!unit.empty() && unit != series.unit && simplified(unit) != simplified(series.unit) && rows.stamp()) {
      throw InputError("{}: the unit{} changes from {} to {}; split the file there", rows.place(),
                       key.empty() ? "" : " of " + in_quotes(name), in_quotes(series.unit), in_quotes(unit));
    }
  }
  return found;
}

void use_series(TableFile& file, const Key& key, const std::vector<Series>& all, const Columns& columns) {
  if (all.size() * columns.size() > kMaxSeries)
    throw InputError("{}: past the limit of {} series", file.place, kMaxSeries);
  const std::vector<Channel> by_column = std::exchange(file.channels, {});
  const std::vector<Cell> cells = std::exchange(file.cells, {});
  for (const Series& series : all) {
    for (const std::size_t column : columns) {
      Channel channel = by_column[column];
      const bool is_electric_column = is_electric(channel.measure);
      describe(channel, series.name + series.remarks + ' ' + channel.header, is_electric_column ? series.unit : "");
      if (all.size() == 1) channel.label = channel.header;
      channel.header = columns.size() == 1 ? series.name : series.name + ": " + channel.header;
      channel.remarks = series.remarks;
      channel.listed = series.has_numbers || !series.has_text;
      channel.doubtful = false;
      file.channels.push_back(channel);
      Cell& cell = file.cells.emplace_back(cells[column]);
      cell.series = series.other_spellings;
      cell.series.push_back(series.name);
      for (const Series& other : key.take_turns ? all : std::vector<Series>()) {
        if (other.name == series.name) continue;
        cell.idle_during.push_back(other.name);
        std::ranges::copy(other.other_spellings, std::back_inserter(cell.idle_during));
      }
    }
  }
  file.series_columns = key.columns;
  file.shares_times = false;
  file.format += " with a row for each meter";
}

/// A table of one series may still have columns that give its unit and its kind.
void describe_only_series(TableFile& file, const Series& series) {
  const auto is_meter = [](const Channel& channel) { return channel.listed && is_electric(channel.measure); };
  const bool has_one_meter = std::ranges::count_if(file.channels, [&](const Channel& channel) {
                               return is_meter(channel) && !channel.doubtful;
                             }) == 1;
  for (Channel& channel : file.channels) {
    if (!is_meter(channel)) continue;
    if (has_one_meter) channel.remarks = series.remarks;
    if (!channel.unit)
      describe(channel, channel.header + channel.remarks,
               has_one_meter || unit_in_header(series.unit) ? series.unit : "");
  }
}

}  // namespace

void find_series(TableFile& file) {
  const Key key = find_key(file);
  const Columns columns = value_columns(file, key.columns);
  if (columns.empty()) return;
  if (key.columns.empty() && !unit_column(file.layout)) {
    const auto first_row = [&](std::size_t column) { return file.layout.first_rows[0][column]; };
    return describe_only_series(file, {.remarks = remarks_in(file.layout, first_row)});
  }
  file.hold_in_memory();
  std::vector<Series> all = skim(file, key.columns, columns);
  if (!column_named(file.layout, {"entity_id", "statistic_id"})) merge_retyped_names(all);  // Nobody types those.
  if (all.size() > (key.is_certain ? 0 : 1)) return use_series(file, key, all, columns);
  if (!all.empty()) describe_only_series(file, all[0]);
}

}  // namespace wattsplit::inline data
