#pragma once

#include <string>

#include "report/table.h"
#include "support/json_fwd.h"

namespace wattsplit::experiments {

/// A run's metrics: for each target, every model's mean over its seeds, and predicting zero.
report::Table score_table(const Json& metrics);
/// The same, for a terminal.
std::string format_scores(const Json& metrics);

}  // namespace wattsplit::experiments
