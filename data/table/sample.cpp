#include "data/table/sample.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "data/table/numbers.h"
#include "data/table/records.h"
#include "data/table/words.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr double kFirstDayNumber = 32874;  // 1990
constexpr double kLastDayNumber = 73050;   // 2099

bool names_time(std::string_view header) {
  return mentions(header, Topic::time) || mentions(header, Topic::hour) || mentions(header, Topic::start) ||
         mentions(header, Topic::end);
}

/// True if nine in ten of the column's cells lie within the range, and none is a reading of another size.
bool holds_numbers_within(std::span<const SampleRow> rows, std::size_t column, double least, double most) {
  std::size_t within = 0;
  for (const SampleRow& row : rows) {
    const std::optional<double> number = column < row.cells.size() ? parse_ungrouped(row.cells[column]) : std::nullopt;
    if (number && (*number < least || *number > most)) return false;
    within += number ? 1 : 0;
  }
  return within > 0 && 10 * (within + 1) >= 9 * rows.size();
}

void spell_column(const std::filesystem::path& file, std::span<SampleRow> rows, std::size_t column) {
  // Three decimals of a day are a minute and a half.
  constexpr std::size_t kFewestDecimals = 4;
  std::size_t most_decimals = 0;
  const SampleRow* uneven = nullptr;
  for (SampleRow& row : rows) {
    const std::optional<double> number = column < row.cells.size() ? parse_ungrouped(row.cells[column]) : std::nullopt;
    if (!number) continue;
    most_decimals = std::max(most_decimals, decimals_of(row.cells[column]));
    if (std::llround(*number * kDay) % (15 * kMinute) != 0) uneven = &row;
    row.cells[column] = *spell_day_number(row.cells[column]);
  }
  if (uneven == nullptr || most_decimals >= kFewestDecimals) return;
  throw InputError(
      "{}, line {}: its times are a spreadsheet's day numbers, with too few decimals to tell the minute; format them "
      "as dates with times, and save it again",
      file.string(), uneven->line);
}

}  // namespace

std::vector<Sample> read_samples(const std::filesystem::path& file, std::string_view top, std::size_t rows) {
  std::vector<Sample> samples;
  for (const char separator : {',', ';', '\t', '|'}) {
    Sample& sample = samples.emplace_back(Sample{separator});
    for (RecordReader reader(file, separator, top); sample.rows.size() < rows && reader.next();)
      sample.rows.push_back({reader.line(), {reader.cells().begin(), reader.cells().end()}});
  }
  return samples;
}

void spell_day_numbers(const std::filesystem::path& file, Sample& sample) {
  const auto has_date = [](const SampleRow& row) {
    return std::ranges::any_of(row.cells, [](const std::string& cell) { return !is_number(cell) && is_stamp(cell); });
  };
  if (2 * std::ranges::count_if(sample.rows, has_date) > std::ssize(sample.rows)) return;
  const bool has_unix_time = std::ranges::any_of(sample.rows, is_data);
  for (std::size_t header = 0; header + 1 < sample.rows.size() && sample.day_numbers.empty(); ++header) {
    const std::vector<std::string>& headers = sample.rows[header].cells;
    if (headers.size() < 2 || std::ranges::any_of(headers, is_number)) continue;
    const std::span<SampleRow> below = std::span(sample.rows).subspan(header + 1);
    for (std::size_t column = 0; column < headers.size(); ++column) {
      const bool is_named = names_time(headers[column]) && !unit_in_header(headers[column]);
      const bool holds_dates = (is_named || (column == 0 && !has_unix_time)) &&
                               holds_numbers_within(below, column, kFirstDayNumber, kLastDayNumber);
      const bool holds_clock = is_named && !sample.day_numbers.empty() && holds_numbers_within(below, column, 0, 1);
      if (!holds_dates && !holds_clock) continue;
      spell_column(file, below, column);
      sample.day_numbers.push_back(column);
    }
  }
}

std::optional<Stamp> stamp_in_any_order(std::string_view cell) {
  for (const DateOrder order : {DateOrder::dmy, DateOrder::mdy, DateOrder::ymd}) {
    if (const std::optional<Stamp> stamp = parse_stamp(cell, order)) return stamp;
  }
  const std::optional<TimeSpan> span = split_span(cell);
  return span ? stamp_in_any_order(span->start) : std::nullopt;
}

bool is_stamp(std::string_view cell) { return stamp_in_any_order(cell).has_value(); }

bool is_date_alone(std::string_view cell) {
  const std::optional<Stamp> stamp = stamp_in_any_order(cell);
  return stamp && !stamp->has_time_of_day;
}

bool is_clock(std::string_view cell) {
  const std::optional<TimeSpan> span = split_span(cell);
  return is_time_of_day(span ? span->start : cell);
}

bool is_value(std::string_view cell) {
  return (is_number(cell) || split_quantity(cell)) && !is_stamp(cell) && !is_time_of_day(cell);
}

bool is_data(const SampleRow& row) { return row.cells.size() >= 2 && std::ranges::any_of(row.cells, is_stamp); }

}  // namespace wattsplit::inline data
