#pragma once

#include "experiments/run/experiment.h"
#include "experiments/run/run_folder.h"
#include "report/page.h"

namespace wattsplit::experiments {

/// The report of a run or a search. `models` are the settings that were trained, and `metrics` is as in metrics.json.
/// The rest comes from the run's files, so a resumed run, or one spread over MPI ranks, gets the same page.
report::Page run_page(const Experiment& experiment, const RunFiles& files, const Json& models, const Json& metrics);

}  // namespace wattsplit::experiments
