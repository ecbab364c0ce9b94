#pragma once

#include <string>

#include "support/json_fwd.h"

namespace wattsplit {

/// A run's metrics for a terminal: for each target, every model's mean over its seeds, and predicting zero.
std::string format_scores(const Json& metrics);

}  // namespace wattsplit
