#pragma once

// A table's first rows, from which its layout is worked out.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "data/table/stamps.h"

namespace wattsplit::inline data {

struct SampleRow {
  std::size_t line = 0;
  std::vector<std::string> cells;
};

/// A file's first rows, as one separator splits them.
struct Sample {
  char separator = ',';
  std::vector<SampleRow> rows;
  std::vector<std::size_t> day_numbers;  ///< The columns in which a spreadsheet's numbers have been spelt out as times.
};

/// One for each separator that a table may have.
std::vector<Sample> read_samples(const std::filesystem::path& file, std::string_view top, std::size_t rows);

/// Spells out the columns that hold times as a spreadsheet does, such as 45382.5625. Throws InputError if they were
/// saved with too few digits.
void spell_day_numbers(const std::filesystem::path& file, Sample& sample);

/// With the day first if that is possible. Of a span, its start.
std::optional<Stamp> stamp_in_any_order(std::string_view cell);
bool is_stamp(std::string_view cell);
bool is_date_alone(std::string_view cell);
/// A time of day, or a span of two.
bool is_clock(std::string_view cell);
/// A number that is not a Unix time, also with a unit after it.
bool is_value(std::string_view cell);
/// True if the row has a time, and something beside it.
bool is_data(const SampleRow& row);

}  // namespace wattsplit::inline data
