#pragma once

#include "experiments/run/job.h"
#include "support/jobs/scheduler.h"

namespace wattsplit::experiments {

/// Searches each model that has ranges, going on from the trials that the folder already holds, and returns the spec's
/// `models` with the best settings in their place.
Json tune_models(const Experiment& experiment, const RunFiles& files, jobs::Scheduler& scheduler, Console& console);

}  // namespace wattsplit::experiments
