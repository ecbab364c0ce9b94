#pragma once

#include <string>

#include "data/time/time.h"
#include "support/json_fwd.h"

namespace wattsplit::inline models {

/// Completes a model's settings as `given` in a spec, where the schema's defaults would not suit the data: a record
/// with a fine `step`, or with few `training_steps`. What the user wrote is never changed.
Json complete_for_data(const Json& given, const std::string& name, Seconds step, int64_t training_steps);

}  // namespace wattsplit::inline models
