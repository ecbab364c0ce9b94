#include "data/table/numbers.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "data/power/units.h"
#include "data/table/text.h"

namespace wattsplit::inline data {
namespace {

constexpr double kLargest = 3.5e38;  // Just above the largest float, which some loggers write for a fault.

constexpr auto kNoReading = std::to_array<std::string_view>(
    {"",        "-",           "--",    "\u2013",  "\u2014", "?",   "na",       "n/a",  "n.a.",
     "#n/a",    "<na>",        "nan",   "-nan",    "null",   "\\n", "nil",      "none", "missing",
     "unknown", "unavailable", "no ct", "no data", "n.v.",   "#nv", "undefined"});

std::optional<double> parse_plain(std::string_view text, DecimalMark mark) {
  double number = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, static_cast<char>(mark));
  const auto [end, error] = fast_float::from_chars_advanced(text.data(), text.data() + text.size(), number, options);
  if (error != std::errc() || end != text.data() + text.size() || !(std::abs(number) < kLargest)) return std::nullopt;
  return number;
}

std::string_view consume_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

/// Rewrites the sign and the groups as `parse_plain` takes them. Empty if the groups are not thousands.
std::string without_groups(std::string_view text, DecimalMark mark) {
  consume(text, "'");  // A spreadsheet's sign for text.
  std::string plain = consume(text, "-") || consume(text, "\u2212") ? "-" : "";
  if (plain.empty()) consume(text, "+");
  const std::string_view lead = consume_digits(text);
  plain += lead;
  const std::string_view other_mark = mark == DecimalMark::point ? "," : ".";
  while (consume(text, other_mark) || consume_space(text) || consume(text, "'") || consume(text, "\u2019")) {
    const std::string_view group = consume_digits(text);
    if (lead.empty() || lead.size() > 3 || lead[0] == '0' || group.size() != 3) return {};
    plain += group;
  }
  return plain += text;
}

}  // namespace

std::optional<double> parse_number(std::string_view cell, DecimalMark mark) {
  if (const std::optional<double> number = parse_plain(cell, mark)) return number;
  return parse_plain(without_groups(cell, mark), mark);
}

bool is_number(std::string_view cell) {
  return parse_number(cell, DecimalMark::point) || parse_number(cell, DecimalMark::comma);
}

std::optional<double> parse_ungrouped(std::string_view cell) {
  return parse_plain(cell, cell.find(',') == std::string_view::npos ? DecimalMark::point : DecimalMark::comma);
}

std::size_t decimals_of(std::string_view cell) {
  return cell.size() - std::min(cell.find_first_of(".,"), cell.size() - 1) - 1;
}

std::optional<int> parse_period(std::string_view cell) {
  constexpr std::size_t kMostDigits = 4;
  if (!consume(cell, "HE") && !consume(cell, "H")) consume(cell, "h");
  cell = trimmed(cell);
  const std::string_view digits = consume_digits(cell);
  if (cell = trimmed(cell); consume(cell, "-")) consume_digits(cell = trimmed(cell));
  if (digits.empty() || digits.size() > kMostDigits || !cell.empty()) return std::nullopt;
  return std::stoi(std::string(digits));
}

std::optional<Measurement> split_quantity(std::string_view cell) {
  const std::size_t end = cell.find_last_of("0123456789") + 1;
  std::string_view unit = cell.substr(end);
  while (consume_space(unit)) continue;
  const bool is_unit =
      is_unit_alone(unit) || unit.starts_with("°") || unit == "%" || unit == "V" || unit == "A" || unit == "Hz";
  if (!is_unit || !is_number(cell.substr(0, end))) return std::nullopt;
  return Measurement{cell.substr(0, end), unit};
}

bool means_no_reading(std::string_view cell) {
  return std::ranges::find(kNoReading, lower_case(cell)) != kNoReading.end();
}

}  // namespace wattsplit::inline data
