#pragma once

#include <nlohmann/json_fwd.hpp>

namespace wattsplit {

/// Keeps keys in the order in which they were written, so that models run and print in the spec's order.
using Json = nlohmann::ordered_json;

}  // namespace wattsplit
