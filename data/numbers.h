#pragma once

#include <optional>
#include <string_view>

#include "data/source.h"

namespace wattsplit {

/// A number that a float can hold, perhaps with its thousands grouped: "1,234.5", "1.234,5", "1 234", "1'234".
std::optional<float> parse_number(std::string_view cell, DecimalMark mark);

/// True of an empty cell and of words such as "NA", "null" and "unavailable".
bool means_no_reading(std::string_view cell);

}  // namespace wattsplit
