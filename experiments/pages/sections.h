#pragma once

// The parts of a run's page, in their order. `metrics` is as in metrics.json.

#include "experiments/run/experiment.h"
#include "experiments/run/run_folder.h"
#include "report/page.h"

namespace wattsplit::experiments {

/// Each load's best model, and the table of scores.
void add_summary(report::Page& page, const Json& metrics);

/// Truth and prediction: as traces, and as energy by load and by day.
void add_loads(report::Page& page, const Experiment& experiment, const RunFiles& files, const Json& metrics);

/// Nothing unless the run was a search.
void add_search(report::Page& page, const RunFiles& files);

void add_learning_curves(report::Page& page, const Json& metrics);

/// The split, the gaps, and the notes from reading the files.
void add_coverage(report::Page& page, const Experiment& experiment, const Json& metrics);

/// Without the folder of the data, since a page gets passed around.
void add_spec(report::Page& page, const Spec& spec);

/// A page draws no more homes than this. Its tables have them all.
inline constexpr std::size_t kMostHomesDrawn = 12;

}  // namespace wattsplit::experiments
