#pragma once

#include <optional>
#include <string_view>

#include "data/source.h"
#include "data/table/text.h"

namespace wattsplit::inline data {

/// A number within the range of a float, perhaps with its thousands grouped: "1,234.5", "1.234,5", "1 234", "1'234".
std::optional<double> parse_number(std::string_view cell, DecimalMark mark);

inline constexpr std::size_t kLongestShortNumber = 15;

/// The short cut for nearly every cell of a large file: up to 15 characters, all digits but for one `mark`, where 0 is
/// no mark. The digits and the power of ten are both exact in a double, so their quotient is rounded correctly.
/// `text` starts with a digit. This reads at most `length` characters, and gives where it stopped.
inline const char* scan_short_number(const char* text, std::size_t length, char mark, double& number) {
  std::int64_t digits = text[0] - '0';
  std::int64_t scale = 1;
  std::size_t at = 1;
  for (; at < length && is_digit(text[at]); ++at) digits = 10 * digits + (text[at] - '0');
  number = static_cast<double>(digits);
  if (at == length || text[at] != mark || mark == 0) return text + at;
  for (++at; at < length && is_digit(text[at]); ++at, scale *= 10) digits = 10 * digits + (text[at] - '0');
  number = static_cast<double>(digits) / static_cast<double>(scale);
  return text + at;
}

/// False unless the whole cell is such a number.
inline bool parse_short_number(std::string_view cell, char mark, double& number) {
  return !cell.empty() && cell.size() <= kLongestShortNumber && is_digit(cell[0]) &&
         scan_short_number(&cell.front(), cell.size(), mark, number) == cell.data() + cell.size();
}

/// With either decimal mark.
bool is_number(std::string_view cell);

/// With either decimal mark, and no groups of thousands.
std::optional<double> parse_ungrouped(std::string_view cell);
/// How many digits follow the decimal mark of such a number.
std::size_t decimals_of(std::string_view cell);

/// The number of an hour or a shorter period of a day, from "7", "H7" or "7-8".
std::optional<int> parse_period(std::string_view cell);

struct Measurement {
  std::string_view number;
  std::string_view unit;
};

/// Parts a cell such as "1.5 kW" or "21 °C".
std::optional<Measurement> split_quantity(std::string_view cell);

/// True of an empty cell and of words such as "NA", "null" and "unavailable".
bool means_no_reading(std::string_view cell);

}  // namespace wattsplit::inline data
