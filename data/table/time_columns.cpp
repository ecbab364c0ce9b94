#include "data/table/time_columns.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "data/table/numbers.h"
#include "data/table/sample.h"
#include "data/table/words.h"

namespace wattsplit::inline data {
namespace {

/// What the rows of readings show of one column.
struct ColumnKind {
  bool stamps = false;
  bool dates_alone = false;
  bool times_of_day = false;
  bool numbers = false;
  bool varies = false;
  bool repeats = false;  ///< Some cell equals the one above.
  bool spans = false;    ///< As in "00:00 - 00:15".
  bool ends = false;     ///< The header says that these are the ends of the intervals.
  bool aside = false;    ///< Such as the time of a revision, or that of a coarser table beside the main one.
  Seconds step = 0;      ///< Between the first two stamps.
};

using DataRows = std::vector<const std::vector<std::string>*>;

/// "05:00-06:00" could be a time with an offset, but an offset does not change from row to row.
bool holds_spans(const std::vector<std::string_view>& cells) {
  std::set<std::string_view> ends;
  for (const std::string_view cell : cells) {
    if (const std::optional<TimeSpan> span = split_span(cell)) {
      if (cell[span->start.size()] != '-') return true;
      ends.insert(span->end);
    }
  }
  return ends.size() > 2;
}

ColumnKind kind_of(const DataRows& rows, std::size_t column, std::string_view header) {
  std::vector<std::string_view> cells;
  for (const auto* row : rows) cells.push_back((*row)[column]);
  const auto mostly = [&](auto test) { return 2 * std::ranges::count_if(cells, test) > std::ssize(cells); };
  ColumnKind kind{.stamps = mostly(is_stamp),
                  .dates_alone = mostly(is_date_alone),
                  .times_of_day = mostly(is_clock),
                  .numbers = mostly(is_number),
                  .varies = std::ranges::adjacent_find(cells, std::not_equal_to()) != cells.end(),
                  .repeats = std::ranges::adjacent_find(cells) != cells.end()};
  if (!kind.stamps && !kind.times_of_day) return kind;
  kind.spans = !kind.numbers && holds_spans(cells);
  kind.ends = mentions(header, Topic::end) && !mentions(header, Topic::start) && !kind.spans;
  kind.aside = mentions(header, Topic::aside);
  if (cells.size() >= 2 && is_stamp(cells[0]) && is_stamp(cells[1]))
    kind.step = std::abs(stamp_in_any_order(cells[1])->clock - stamp_in_any_order(cells[0])->clock);
  return kind;
}

/// The first column from `start` on, and then from the left, that is of the wanted kind; if possible, one that is of an
/// interval's end just if `ends`.
std::optional<std::size_t> next_of_kind(const std::vector<ColumnKind>& kinds, std::size_t start,
                                        bool ColumnKind::* wanted, bool ends = false) {
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const std::size_t column = (start + i) % kinds.size();
    if (kinds[column].*wanted && kinds[column].ends == ends) return column;
    if (kinds[column].*wanted && !found) found = column;
  }
  return found;
}

/// A column that numbers the hours or other periods of each day: it counts up or down by one while the date stays.
std::optional<std::size_t> period_column(const Layout& layout, const DataRows& rows, std::size_t date) {
  for (std::size_t column = 0; column < layout.headers.size(); ++column) {
    std::size_t by_one = 0, otherwise = 0;
    for (std::size_t i = 1; i < rows.size(); ++i) {
      const std::optional<int> number = parse_period((*rows[i])[column]), above = parse_period((*rows[i - 1])[column]);
      if ((*rows[i])[date] != (*rows[i - 1])[date] || (number && number == above)) continue;
      ++(number && above && std::abs(*number - *above) == 1 ? by_one : otherwise);
    }
    const std::string& header = layout.headers[column];
    const bool is_named = mentions(header, Topic::hour) || mentions(header, Topic::time);
    // A count of rows has no such name, and does not start again.
    const auto starts_again = [&](const auto* above, const auto* row) {
      return (*row)[date] != (*above)[date] && parse_period((*row)[column]) < parse_period((*above)[column]);
    };
    if (by_one > 4 * otherwise && (is_named || std::ranges::adjacent_find(rows, starts_again) != rows.end()))
      return column;
  }
  return std::nullopt;
}

/// The clock may be an hour and a minute in two columns, or both in one number.
void find_clock_of_digits(Layout& layout, const DataRows& rows) {
  for (std::size_t column = 0; column < layout.headers.size(); ++column) {
    const std::string& header = layout.headers[column];
    if (layout.contents[column] != Content::numbers || unit_in_header(header)) continue;
    const bool is_hour = mentions(header, Topic::hour);
    if (is_hour && column + 1 < layout.headers.size() && mentions(layout.headers[column + 1], Topic::minute) &&
        words_of(layout.headers[column + 1]).size() == 1) {
      layout.minute_column = column + 1;
      layout.contents[column + 1] = Content::times;
    }
    const auto number = [&](const auto* row) { return parse_period((*row)[column]).value_or(-1); };
    const auto is_clock_time = [&](const auto* row) {
      return number(row) >= 0 && number(row) <= 2400 && number(row) % 100 < 60;
    };
    layout.clock_without_colon = !layout.minute_column && (is_hour || mentions(header, Topic::time)) &&
                                 std::ranges::all_of(rows, is_clock_time) &&
                                 std::ranges::any_of(rows, [&](const auto* row) { return number(row) >= 100; });
    if (!layout.minute_column && !layout.clock_without_colon) continue;
    layout.clock_column = column;
    layout.contents[column] = Content::times;
    return;
  }
}

/// The first of the likeliest columns. A meter's serial number can pass for a Unix time, but it does not vary.
std::size_t likeliest_time_column(const Layout& layout, const DataRows& rows, const std::vector<ColumnKind>& kinds) {
  const bool has_clock = next_of_kind(kinds, 0, &ColumnKind::times_of_day).has_value();
  const auto likelihood = [&](const ColumnKind& kind) {
    const bool is_completed = kind.dates_alone && (has_clock || period_column(layout, rows, &kind - kinds.data()));
    const bool tells_time = !kind.dates_alone || is_completed || (kind.varies && !kind.repeats);
    return std::tuple(kind.stamps, !kind.aside, kind.varies || is_completed, tells_time, !kind.numbers, !kind.ends);
  };
  return std::ranges::max_element(kinds, {}, likelihood) - kinds.begin();
}

}  // namespace

void find_time_columns(Layout& layout, std::optional<std::size_t> named) {
  DataRows rows;
  for (const std::vector<std::string>& row : layout.first_rows) {
    if (std::ranges::any_of(row, is_stamp)) rows.push_back(&row);
  }
  std::vector<ColumnKind> kinds;
  kinds.reserve(layout.headers.size());
  for (const std::string& header : layout.headers) kinds.push_back(kind_of(rows, kinds.size(), header));
  for (std::size_t column = 0; column < kinds.size(); ++column) {
    for (std::size_t twin = 0; kinds[column].stamps && twin < kinds.size(); ++twin) {
      kinds[column].aside |= layout.headers[twin] == layout.headers[column] && kinds[twin].step > 0 &&
                             kinds[twin].step < kinds[column].step;
    }
  }

  layout.time_column = named ? *named : likeliest_time_column(layout, rows, kinds);
  const bool ends = kinds[layout.time_column].ends;
  if (kinds[layout.time_column].times_of_day) {
    layout.clock_column = layout.time_column;
    layout.time_column = next_of_kind(kinds, layout.time_column + kinds.size() - 1, &ColumnKind::dates_alone, ends)
                             .value_or(layout.time_column);
  } else if (kinds[layout.time_column].dates_alone) {
    layout.clock_column = next_of_kind(kinds, layout.time_column, &ColumnKind::times_of_day, ends);
    if (!layout.clock_column) find_clock_of_digits(layout, rows);
    if (!layout.clock_column) layout.period_column = period_column(layout, rows, layout.time_column);
  }
  const std::size_t finest = layout.clock_column.value_or(layout.time_column);
  layout.spans = kinds[finest].spans;
  if (layout.period_column) {
    layout.contents[*layout.period_column] = Content::times;
    layout.stamps = Stamps::start;
  } else if (kinds[finest].ends && !kinds[finest].dates_alone) {
    layout.stamps = Stamps::end;
  } else if (layout.spans || mentions(layout.headers[finest], Topic::start)) {
    layout.stamps = Stamps::start;
  }
}

}  // namespace wattsplit::inline data
