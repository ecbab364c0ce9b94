// Tables whose rows are not one time each.

#include <fmt/format.h>

#include <algorithm>

#include "data/containers/containers.h"
#include "data/containers/csv_text.h"
#include "data/table/numbers.h"
#include "data/table/records.h"
#include "data/table/sample.h"
#include "data/table/words.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr std::size_t kRowsToFindHeader = 30;

/// The columns [first, end) of a header that each stand for a time.
struct TimesAcross {
  std::size_t first = 0;
  std::size_t end = 0;
  bool are_dates = false;
  bool are_numbered = false;
};

TimesAcross longest_run(const std::vector<std::string>& cells, bool (*test)(std::string_view)) {
  TimesAcross best;
  for (std::size_t first = 0, end = 0; first < cells.size(); first = ++end) {
    while (end < cells.size() && test(cells[end])) ++end;
    if (end - first > best.end - best.first) best = {first, end};
  }
  return best;
}

/// "00:15" from "kWh 00:15" or "00:15 kWh", as from itself.
std::string_view clock_in(std::string_view header) {
  const std::size_t first = header.find_first_of("0123456789");
  if (first == header.npos || is_clock(header.substr(first))) return header.substr(std::min(first, header.size()));
  return header.substr(first, header.find_last_of("0123456789") + 1 - first);
}

std::optional<TimesAcross> times_across(const SampleRow& header, const SampleRow* below) {
  constexpr std::size_t kFewestOfDay = 23, kFewestDates = 2;
  const std::vector<std::string>& cells = header.cells;
  if (cells.size() <= kFewestDates) return std::nullopt;
  const bool is_over_a_day =
      below != nullptr && cells.size() > kFewestOfDay && std::ranges::any_of(below->cells, is_stamp);
  if (is_over_a_day) {
    TimesAcross run =
        longest_run(cells, [](std::string_view cell) { return !is_stamp(cell) && is_clock(clock_in(cell)); });
    if (run.end - run.first >= kFewestOfDay) return run;
    run = longest_run(cells, [](std::string_view cell) { return parse_period(clock_in(cell)).has_value(); });
    const std::size_t count = run.end - run.first;
    const auto number = [&](std::size_t column) {
      return static_cast<std::size_t>(*parse_period(clock_in(cells[column])));
    };
    // Thirty circuits may be numbered too, but their rows have a time of day.
    const bool is_of_days =
        std::ranges::any_of(below->cells, is_date_alone) && std::ranges::none_of(below->cells, is_clock);
    run.are_numbered = true;
    if (count >= kFewestOfDay && is_of_days && number(run.first) <= 1 &&
        number(run.end - 1) - number(run.first) + 1 == count)
      return run;
  }
  TimesAcross run = longest_run(cells, [](std::string_view cell) { return !is_number(cell) && is_stamp(cell); });
  run.are_dates = true;
  if (run.end - run.first < kFewestDates || run.first == 0 || run.end + 2 < cells.size() ||
      std::ranges::any_of(cells, is_value))
    return std::nullopt;
  if (below == nullptr) return run.end - run.first >= kFewestOfDay ? std::optional(run) : std::nullopt;
  const auto has_value = [&](std::size_t column) {
    return column < below->cells.size() && (is_value(below->cells[column]) || below->cells[column].empty());
  };
  const bool is_over_values = has_value(run.first) && has_value(run.end - 1) &&
                              std::ranges::any_of(below->cells, is_value) &&
                              std::ranges::none_of(below->cells, is_stamp);
  return is_over_values ? std::optional(run) : std::nullopt;
}

/// Gives each cell a row of its own, after the cells that describe its row and its column's time.
std::string unpivot(const Source& source, const Sample& sample, std::size_t header_row, const TimesAcross& across) {
  const SampleRow& header = sample.rows[header_row];
  CsvText csv(source.file, sample.separator);
  for (const SampleRow& title : std::span(sample.rows).first(header_row)) {
    for (const std::string& cell : title.cells) csv.cell(cell);
    csv.end_row();
  }
  std::vector<std::size_t> kept;
  for (std::size_t column = 0; column < across.first; ++column) {
    if (!mentions(header.cells[column], Topic::total)) kept.push_back(column), csv.cell(header.cells[column]);
  }
  const std::optional<Unit> unit = unit_in_header(header.cells[across.first])
                                       ? unit_in_header(header.cells[across.first])
                                       : unit_in_header(header.cells[0]);
  csv.row(across.are_numbered ? "period" : "time", unit ? fmt::format("value ({})", unit_name(*unit)) : "value");

  std::vector<std::string_view> times(header.cells.begin(), header.cells.end());
  for (std::size_t column = across.first; column < across.end && !across.are_dates; ++column)
    times[column] = clock_in(times[column]);
  const auto add = [&](const auto& cells, std::size_t column) {
    if (column >= cells.size() || (cells[column].empty() && across.are_numbered)) return;
    for (const std::size_t own : kept) csv.cell(cells[own]);
    csv.row(times[column], cells[column]);
  };
  std::vector<std::vector<std::string>> rows;
  for (RecordReader row = records_of(source, sample.separator); row.next();) {
    if (row.line() <= header.line || std::ranges::equal(row.cells(), header.cells) ||
        (mentions(row.cell(0), Topic::total) && words_of(row.cell(0)).size() == 1))
      continue;
    if (!across.are_dates) {
      for (std::size_t column = across.first; column < across.end; ++column) add(row.cells(), column);
      continue;
    }
    constexpr std::size_t kMostCells = 6'000'000;
    if ((rows.size() + 1) * across.end > kMostCells)
      throw InputError("{}: past the limit of {} cells in a table with dates across", row.place(), kMostCells);
    rows.emplace_back(row.cells().begin(),
                      row.cells().begin() + static_cast<std::ptrdiff_t>(std::min(across.end, row.cells().size())));
  }
  for (std::size_t column = across.first; column < across.end && across.are_dates; ++column) {
    for (const std::vector<std::string>& row : rows) add(row, column);
  }
  return std::move(csv.text);
}

}  // namespace

std::optional<std::string> wide_table_as_csv(const Source& source, std::string_view top) {
  for (const Sample& sample : read_samples(source.file, top, kRowsToFindHeader)) {
    for (std::size_t row = 0; row < sample.rows.size(); ++row) {
      const SampleRow* below = row + 1 < sample.rows.size() ? &sample.rows[row + 1] : nullptr;
      if (const std::optional<TimesAcross> across = times_across(sample.rows[row], below))
        return unpivot(source, sample, row, *across);
      if (is_data(sample.rows[row]) && std::ranges::any_of(sample.rows[row].cells, is_value)) break;
    }
  }
  return std::nullopt;
}

std::optional<std::string> unsplit_table_as_csv(const Source& source, std::string_view top) {
  const std::size_t last_line = top.find_last_of("\r\n", top.find_last_not_of("\r\n")) + 1;
  if (!top.substr(last_line).starts_with('"')) return std::nullopt;
  const Sample sample = read_samples(source.file, top, kRowsToFindHeader)[0];
  const auto is_unsplit = [](const SampleRow& row) {
    return row.cells.size() == 1 && row.cells[0].find_first_of(",;\t|") != std::string::npos &&
           row.cells[0].find("\";\"") == std::string::npos && row.cells[0].find("\"\t\"") == std::string::npos;
  };
  if (2 * std::ranges::count_if(sample.rows, is_unsplit) <= std::ssize(sample.rows) ||
      !top.substr(0, top.find_last_not_of("\r\n") + 1).ends_with('"'))
    return std::nullopt;
  std::string text;
  for (RecordReader row = records_of(source, ','); row.next();) {
    const std::string_view line = row.cell(0);
    for (std::size_t at = 0; at < line.size(); at += line.substr(at).starts_with("\"\"") ? 2 : 1) text += line[at];
    text += '\n';
    if (text.size() > kMaxConvertedBytes)
      throw InputError("{}: past the limit of {} MiB for a table that is all in one column", row.place(),
                       kMaxConvertedBytes >> 20);
  }
  return text;
}

}  // namespace wattsplit::inline data
