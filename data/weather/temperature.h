#pragma once

// Finding the outdoor temperature in a file, and telling its scale.

#include <optional>
#include <string>

#include "data/frame.h"
#include "data/inspect.h"

namespace wattsplit::inline data {

enum class TemperatureScale { celsius, fahrenheit, kelvin };

/// Reads "C", "F" or "K". Throws InputError on anything else.
TemperatureScale parse_scale(std::string_view text);

/// Null if the file has none. Throws InputError if several columns could be it.
const ColumnReport* find_outdoor_temperature(const Source& source, const Inspection& inspection);

/// What the column's unit or header states.
std::optional<TemperatureScale> stated_scale(const ColumnReport& column);

/// Converts in place. Without a `scale`, the readings are taken for °C if the weather could hardly be that cold in °F.
/// Throws InputError if they could be either, or if one cannot be the weather's.
void to_celsius(Column& readings, std::optional<TemperatureScale> scale);

}  // namespace wattsplit::inline data
