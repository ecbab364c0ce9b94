#include "data/table/layout.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "data/table/numbers.h"
#include "data/table/records.h"
#include "data/table/sample.h"
#include "data/table/stamps.h"
#include "data/table/text.h"
#include "data/table/time_columns.h"
#include "data/table/words.h"
#include "support/error.h"
#include "support/names.h"

namespace wattsplit::inline data {
namespace {

constexpr std::size_t kSampleRows = 100;
constexpr std::size_t kMaxColumns = 2000;

using Row = SampleRow;

std::ptrdiff_t data_rows(const Sample& sample) { return std::ranges::count_if(sample.rows, is_data); }

/// Only the right separator leaves stamps in cells of their own.
const Sample& best_sample(const std::vector<Sample>& samples) {
  const Sample* best = &samples[0];
  for (const Sample& sample : std::span(samples).subspan(1)) {
    // A comma may also be part of a stamp or a number, so it loses a tie.
    if (data_rows(sample) >= std::max<std::ptrdiff_t>(data_rows(*best), 1)) best = &sample;
  }
  return *best;
}

void check_for_times(const std::filesystem::path& file, const Sample& best) {
  if (best.rows.size() < 2) throw InputError("{}: it needs a header and at least one row of readings", file.string());
  if (data_rows(best) == 0) {
    throw InputError(
        "{}, line {}: found no time in the row that starts {}; part the cells with commas, semicolons, tabs or |, and "
        "write times like 2024-03-31 13:30:00 or in Unix seconds",
        file.string(), best.rows.back().line, in_quotes(best.rows.back().cells[0]));
  }
}

std::ptrdiff_t filled_cells(const Row& row) { return std::ssize(row.cells) - std::ranges::count(row.cells, ""); }

bool means_nothing_in_words(const std::string& cell) { return !cell.empty() && means_no_reading(cell); }

bool has_time_where(const Row& row, const Row& other) {
  for (std::size_t i = 0; i < std::min(row.cells.size(), other.cells.size()); ++i) {
    if (is_stamp(row.cells[i]) && is_stamp(other.cells[i])) return true;
  }
  return false;
}

/// For a table that has no header.
Row made_up_header(const Row& first) {
  Row header{first.line};
  bool has_time = false;
  for (const std::string& cell : first.cells) {
    const bool is_time = is_stamp(cell) && !std::exchange(has_time, true);
    header.cells.push_back(is_time                   ? "time"
                           : first.cells.size() == 2 ? "value"
                                                     : fmt::format("column{}", header.cells.size() + 1));
  }
  return header;
}

/// The place of the first row of readings. A title may hold a date too, but has no number beside it, unless it is a
/// small table of its own with another header below it.
std::size_t find_first_readings(const std::vector<Row>& rows) {
  const auto has_value = [](const Row& row) { return std::ranges::any_of(row.cells, is_value); };
  std::size_t first = 0;
  while (first < rows.size() && !(is_data(rows[first]) && has_value(rows[first]))) ++first;
  if (first == rows.size()) return std::ranges::find_if(rows, is_data) - rows.begin();
  while (first > 0 && is_data(rows[first - 1]) && has_time_where(rows[first - 1], rows[first])) --first;

  constexpr std::size_t kMostRowsOfTitle = 3;
  std::size_t next = first;
  while (next < rows.size() && next < first + kMostRowsOfTitle && is_data(rows[next])) ++next;
  if (next + kMostRowsOfTitle >= rows.size() || is_data(rows[next])) return first;
  const std::vector<Row> rest(rows.begin() + static_cast<std::ptrdiff_t>(next), rows.end());
  const std::size_t later = next + find_first_readings(rest);
  const bool has_own_header = later > next && later < rows.size() && filled_cells(rows[later - 1]) >= 2 &&
                              !has_value(rows[later - 1]) &&
                              (first == 0 || rows[later - 1].cells != rows[first - 1].cells) &&
                              std::ranges::none_of(rows[later - 1].cells, means_nothing_in_words);
  return has_own_header ? later : first;
}

/// True of a row such as ",kW,°C", which some loggers write between the header and the readings.
bool is_row_of_units(const Row& row, const Row& above) {
  const auto is_unit = [](const std::string& cell) {
    return cell == "-" || cell.starts_with("°") || cell.starts_with('(') || cell.starts_with('[') ||
           (words_of(cell).size() == 1 && unit_in_header(cell));
  };
  const auto names_time = [](const std::string& cell) { return mentions(cell, Topic::time); };
  // "time,kW" under a title is the header itself.
  return above.cells.size() == row.cells.size() && std::ranges::count(above.cells, "") <= 1 && !is_data(above) &&
         std::ranges::any_of(row.cells, is_unit) && std::ranges::none_of(row.cells, names_time);
}

Content content_of(const Layout& layout, std::size_t column) {
  std::vector<std::string_view> cells;
  for (const std::vector<std::string>& row : layout.first_rows) {
    if (!means_no_reading(row[column])) cells.push_back(row[column]);
  }
  const auto mostly = [&](auto test) { return 2 * std::ranges::count_if(cells, test) > std::ssize(cells); };
  if (cells.empty()) return Content::nothing;
  // A counter of nine digits can pass for a Unix time, but its header has a unit.
  if ((mostly(is_stamp) || mostly(is_clock)) && !unit_in_header(layout.headers[column])) return Content::times;
  const auto is_quantity = [](std::string_view cell) { return is_number(cell) || split_quantity(cell); };
  return mostly(is_quantity) ? Content::numbers : Content::text;
}

/// All but where the time is. `header` and `first` are the places of the header and of the first readings.
Layout layout_around(const Sample& sample, std::size_t header, std::size_t first) {
  Layout layout{sample.separator, sample.rows[header].line, sample.rows[first].line, sample.rows[header].cells};
  if (first > header + 1) layout.units = sample.rows[header + 1].cells;
  layout.units.resize(layout.headers.size());
  std::ranges::replace(layout.units, "-", "");
  for (const Row& row : std::span(sample.rows).first(header)) layout.title.push_back(row.cells);
  for (const Row& row : std::span(sample.rows).subspan(first)) {
    layout.first_rows.emplace_back(row.cells).resize(layout.headers.size());
  }
  for (std::size_t i = 0; i < layout.headers.size(); ++i) layout.contents.push_back(content_of(layout, i));
  return layout;
}

/// For a header such as "YEAR,MO,DY,HR", over rows with no whole stamp.
std::optional<Layout> layout_with_date_parts(const Sample& sample) {
  constexpr std::array<std::array<std::string_view, 2>, 5> kParts = {
      {{"year", "yr"}, {"month", "mo"}, {"day", "dy"}, {"hour", "hr"}, {"minute", "min"}}};
  const auto names_part = [](const std::string& cell, const auto& names) {
    return std::ranges::count(names, simplified(cell)) > 0;
  };
  for (std::size_t row = 0; row + 1 < sample.rows.size(); ++row) {
    const std::vector<std::string>& cells = sample.rows[row].cells;
    const auto year = std::ranges::search(cells, std::span(kParts).first(3), names_part).begin();
    if (year == cells.end()) continue;
    Layout layout = layout_around(sample, row, row + 1);
    if (std::ranges::count(layout.contents, Content::times) > 0) return std::nullopt;
    layout.time_column = year - cells.begin();
    layout.date_parts = std::mismatch(year, cells.end(), kParts.begin(), kParts.end(), names_part).first - year;
    std::fill_n(&layout.contents[layout.time_column], layout.date_parts, Content::times);
    return layout;
  }
  return std::nullopt;
}

}  // namespace

Layout find_layout(const std::filesystem::path& file, const std::optional<std::string>& time) {
  const std::filesystem::path first = find_files(file)[0];
  return find_layout(first, read_top(first, kTopBytes), time);
}

Layout find_layout(const std::filesystem::path& file, std::string_view top, const std::optional<std::string>& time) {
  std::vector<Sample> samples = read_samples(file, top, kSampleRows);
  for (Sample& sample : samples) {
    for (const Row& row : sample.rows) {
      if (row.cells.size() > kMaxColumns)
        throw InputError("{}, line {}: past the limit of {} columns", file.string(), row.line, kMaxColumns);
    }
    spell_day_numbers(file, sample);
  }
  for (const Sample& sample : samples) {
    if (std::optional<Layout> layout = layout_with_date_parts(sample)) return *layout;
  }
  Sample sample = best_sample(samples);
  check_for_times(file, sample);
  std::size_t first = find_first_readings(sample.rows);
  // A title such as "Meter readings" has a single cell.
  if (first == 0 || (sample.rows[first - 1].cells.size() == 1 && sample.rows[first].cells.size() == 2)) {
    sample.rows.insert(sample.rows.begin() + static_cast<std::ptrdiff_t>(first), made_up_header(sample.rows[first]));
    ++first;
  }
  const bool has_units = first >= 2 && is_row_of_units(sample.rows[first - 1], sample.rows[first - 2]);
  Layout layout = layout_around(sample, first - (has_units ? 2 : 1), first);
  layout.day_numbers = sample.day_numbers;
  find_time_columns(layout, time ? std::optional(find_column(file, layout, *time)) : std::nullopt);
  return layout;
}

std::vector<std::size_t> matching_headers(const std::vector<std::string>& headers, std::string_view wanted) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> similar;
  const std::string simple = simplified(wanted);
  for (std::size_t i = 0; i < headers.size(); ++i) {
    if (headers[i] == wanted) exact.push_back(i);
    if (simplified(headers[i]) == simple) similar.push_back(i);
  }
  // A separator at the end of each line adds a nameless column, which is not the one that is meant.
  if (wanted.empty() && !exact.empty()) return {exact[0]};
  return exact.empty() ? similar : exact;
}

std::optional<std::size_t> column_named(const Layout& layout, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const std::vector<std::size_t> found = matching_headers(layout.headers, name); !found.empty()) return found[0];
  }
  return std::nullopt;
}

std::size_t find_column(const std::filesystem::path& file, const Layout& layout, std::string_view wanted) {
  const std::vector<std::size_t> found = matching_headers(layout.headers, wanted);
  if (found.empty()) {
    throw InputError("{}, line {}: there is no column {}; the nearest header is {}", file.string(), layout.header_line,
                     in_quotes(wanted), in_quotes(nearest_name(wanted, layout.headers)));
  }
  if (found.size() > 1) {
    throw InputError("{}, line {}: columns {} and {} are both called {}; rename one", file.string(), layout.header_line,
                     found[0] + 1, found[1] + 1, in_quotes(wanted));
  }
  return found[0];
}

}  // namespace wattsplit::inline data
