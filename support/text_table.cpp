#include "support/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace wattsplit {

std::string format_fixed(double value, int decimals) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}f}", value, decimals);
}

std::string format_table(const TextRows& rows, std::size_t text_columns) {
  std::vector<std::ptrdiff_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t n = 0; n < row.size(); ++n) {
      const auto starts_a_character = [](char byte) { return (byte & 0xc0) != 0x80; };
      widths[n] = std::max(widths[n], std::ranges::count_if(row[n], starts_a_character));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t n = 0; n < row.size(); ++n) {
      line +=
          n < text_columns ? fmt::format("{:<{}}  ", row[n], widths[n]) : fmt::format("{:>{}}  ", row[n], widths[n]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace wattsplit
