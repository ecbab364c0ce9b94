#pragma once

#include <string>
#include <vector>

namespace wattsplit {

using TextRows = std::vector<std::vector<std::string>>;

/// A number for a cell: "12.3", or "-" for NaN.
std::string format_fixed(double value, int decimals);

/// Lines of aligned columns: the first `text_columns` to the left, and the rest, which hold numbers, to the right.
std::string format_table(const TextRows& rows, std::size_t text_columns);

}  // namespace wattsplit
