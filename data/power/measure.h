#pragma once

#include <string_view>

namespace wattsplit::inline data {

/// What a column measures. The first three are power or energy, in W, VA and var or their multiples.
enum class Measure { active, apparent, reactive, weather, other };

constexpr bool is_electric(Measure measure) { return measure <= Measure::reactive; }

/// "active", "apparent", "reactive", "weather" or "other".
std::string_view measure_name(Measure measure);

/// What a header's words say. One that says nothing, such as "kettle", is taken for active power.
Measure measure_in_header(std::string_view header);

}  // namespace wattsplit::inline data
