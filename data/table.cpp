#include "data/table.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/clock_changes.h"
#include "data/rows.h"
#include "data/text.h"
#include "support/error.h"

namespace wattsplit {
namespace {

constexpr std::size_t kMaxFooterRows = 10;
constexpr std::size_t kMaxCells = 250'000'000;

/// The zone that the source names, or UTC if the time's header says so, as in "Date/time UTC".
std::optional<Zone> stated_zone(const Source& source, const Layout& layout) {
  if (source.timezone) return Zone(*source.timezone);
  const std::string header = lower_case(layout.headers[layout.clock_column.value_or(layout.time_column)]);
  const std::vector<std::string_view> words = words_of(header);
  if (!words.empty() && (words.back() == "utc" || words.back() == "gmt")) return Zone("UTC");
  return std::nullopt;
}

/// Gathers one file's rows into a table, in the file's order.
class TableBuilder {
 public:
  TableBuilder(const Source& source, const Zone& default_zone)
      : source_(source), layout_(find_layout(source.file, source.time)) {
    const std::optional<Zone> stated = stated_zone(source, layout_);
    zone_ = stated.value_or(default_zone);
    zone_is_default_ = !stated;
    for (const SourceColumn& column : source.columns) {
      for (const std::string& header : column.headers) {
        places_.push_back(find_column(source.file, layout_, header));
        no_reading_.push_back(static_cast<float>(column.missing.value_or(kMissing)));
        table_.headers.push_back(layout_.headers[places_.back()]);
        const std::optional<Unit> unit_below = unit_in_header(layout_.units[places_.back()]);
        table_.units.push_back(unit_below ? unit_below : unit_in_header(table_.headers.back()));
      }
    }
    table_.columns.resize(places_.size());
    values_.resize(places_.size());
  }

  Table read() && {
    for (RowReader rows(source_, layout_, places_); rows.next();) {
      if (const std::optional<Stamp> stamp = rows.stamp()) {
        add_row(rows, *stamp);
      } else {
        add_footer_row(rows);
      }
    }
    if (table_.times.empty())
      throw InputError("{}", footer_rows_ > 0 ? footer_fault_ : about_file("it has no readings"));
    if (footer_rows_ > 0) note(fmt::format("left out the last {} row(s), which have no time", footer_rows_));
    if (!settle_repeated_times(table_.times, repeated_)) {
      note(
          "its rows are in no order, so the two hours that share their local times when the clocks go back may be "
          "mixed up");
    }
    return std::move(table_);
  }

 private:
  std::string about_file(std::string_view text) const { return fmt::format("{}: {}", source_.file.string(), text); }
  void note(std::string_view text) { table_.notes.push_back(about_file(text)); }

  void add_row(RowReader& rows, const Stamp& stamp) {
    if (footer_rows_ > 0) throw InputError("{}", footer_fault_);
    rows.check_width();
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const float value = rows.number(places_[i]);
      values_[i] = value == no_reading_[i] ? kMissing : value;
    }
    const std::optional<Seconds> time = stamp.utc_offset ? stamp.clock - *stamp.utc_offset : local_time(rows, stamp);
    if (!time) return;
    table_.times.push_back(*time);
    for (std::size_t i = 0; i < places_.size(); ++i) table_.columns[i].push_back(values_[i]);
    if (table_.times.size() * places_.size() > kMaxCells) {
      throw InputError("{}: past the limit of {} readings a file; split it", rows.place(), kMaxCells);
    }
  }

  /// Nothing for an empty row that only pads out the hour which the clocks skip.
  std::optional<Seconds> local_time(const RowReader& rows, const Stamp& stamp) {
    table_.used_default_zone = zone_is_default_;
    const ClockInstants instants = zone_.instants_of(stamp.clock);
    // Some zones skip midnight itself, and a date alone then means the first instant of that day.
    if (instants.skipped && stamp.has_time_of_day) {
      if (std::ranges::all_of(values_, [](float value) { return std::isnan(value); })) return std::nullopt;
      throw InputError(
          "{}: the clocks of {} skipped {}, so the file is not in that zone's local time; set the source's "
          "\"timezone\" to \"UTC\" or to a fixed offset such as \"-08:00\"",
          rows.place(), zone_.name(), in_quotes(rows.time_text()));
    }
    if (instants.later > instants.earlier) repeated_.push_back({table_.times.size(), instants.later});
    return instants.earlier;
  }

  /// A row without a time is a fault, unless it is one of a few closing rows such as "Total".
  void add_footer_row(const RowReader& rows) {
    const std::string_view text = rows.time_text();
    if (footer_rows_++ == 0) {
      footer_fault_ = fmt::format(
          "{}: {} under {} is not a time from {} to {}; write it like 2024-03-31 13:30:00, or set \"time\" to the "
          "header of the column with the times",
          rows.place(), in_quotes(text), in_quotes(layout_.headers[layout_.time_column]), kFirstYear, kLastYear);
    }
    const bool meant_as_time = text.size() >= 2 && is_digit(text[0]) && text.find_first_of("-/:.") != text.npos;
    if (footer_rows_ > kMaxFooterRows || meant_as_time) throw InputError("{}", footer_fault_);
  }

  const Source& source_;
  Layout layout_;
  Zone zone_;
  bool zone_is_default_ = false;
  std::vector<std::size_t> places_;  ///< Each wanted header's column in the file.
  std::vector<float> no_reading_;    ///< Each one's value that means "missing", or NaN.
  std::vector<float> values_;        ///< Each one's value in the current row.
  std::vector<RepeatedTime> repeated_;
  std::size_t footer_rows_ = 0;
  std::string footer_fault_;
  Table table_;
};

template <class Value>
void reorder(std::vector<Value>& values, const std::vector<std::uint32_t>& order) {
  std::vector<Value> sorted(values.size());
  std::ranges::transform(order, sorted.begin(), [&](std::uint32_t row) { return values[row]; });
  values = std::move(sorted);
}

/// Replaces the rows [first, end) by their mean, at `kept`. Returns whether their readings differed.
bool merge_rows(Table& table, std::size_t first, std::size_t end, std::size_t kept) {
  bool differed = false;
  table.times[kept] = table.times[first];
  for (Column& column : table.columns) {
    double sum = 0;
    double count = 0;
    for (std::size_t row = first; row < end; ++row) {
      if (std::isnan(column[row])) continue;
      differed |= column[row] * count != sum;
      sum += column[row];
      ++count;
    }
    column[kept] = static_cast<float>(sum / count);
  }
  return differed;
}

}  // namespace

Clashes sort_rows(Table& table) {
  if (std::ranges::adjacent_find(table.times, std::greater_equal()) == table.times.end()) return {};
  std::vector<std::uint32_t> order(table.times.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t row) { return std::pair(table.times[row], row); });
  reorder(table.times, order);
  for (Column& column : table.columns) reorder(column, order);

  Clashes clashes;
  std::size_t kept = 0;
  for (std::size_t first = 0, end = 0; first < table.times.size(); first = end, ++kept) {
    while (end < table.times.size() && table.times[end] == table.times[first]) ++end;
    if (merge_rows(table, first, end, kept) && clashes.count++ == 0) clashes.first = table.times[kept];
  }
  table.times.resize(kept);
  for (Column& column : table.columns) column.resize(kept);
  return clashes;
}

Table read_table(const Source& source, const Zone& default_zone) {
  Table table = TableBuilder(source, default_zone).read();
  const Clashes clashes = sort_rows(table);
  if (clashes.count == 0) return table;
  const std::string finding = fmt::format("{}: {} time(s), from {} on, have rows with different readings",
                                          source.file.string(), clashes.count, format_time(clashes.first));
  if (clashes.count >= 5 && 10 * clashes.count > table.times.size()) {
    throw InputError(
        "{}; give each meter a column of its own, and check that the times have not lost their hours or seconds",
        finding);
  }
  table.notes.push_back(finding + "; took their mean");
  return table;
}

}  // namespace wattsplit
