#pragma once

// spec.schema.json is the one place that lists a spec's keys, their limits and their defaults.

#include <string>
#include <string_view>

#include "support/json_fwd.h"

namespace wattsplit::inline models {

std::string_view spec_schema();

/// Checks `value` against the schema, or against one of its `definitions`, and returns it with the defaults filled in.
/// Throws InputError with the JSON path (below `path`) and, for an unknown key or choice, the nearest valid one.
/// Ranges to search, which may stand in for a model's settings, are passed over; search_space.h checks those.
Json complete(const Json& value, const std::string& definition = "", const std::string& path = "");

/// True of {"from", "to", …} and {"choice"}.
bool is_range(const Json& value);

}  // namespace wattsplit::inline models
