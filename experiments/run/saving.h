#pragma once

#include "experiments/run/experiment.h"
#include "models/saved_model.h"

namespace wattsplit::experiments {

/// A model that `experiment` has trained with these settings, and all that applying it takes.
SavedModel to_saved_model(const Experiment& experiment, const Json& settings, std::unique_ptr<Model> model);

}  // namespace wattsplit::experiments
