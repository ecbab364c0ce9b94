#pragma once

#include "experiments/run/experiment.h"
#include "models/session.h"

namespace wattsplit::experiments {

enum class Command {
  run,   ///< Train and test each model with each seed.
  tune,  ///< First search the ranges in the models' settings; then do that with the best.
};

struct RunOutcome {
  std::filesystem::path folder;
  Json metrics;  ///< As in metrics.json. Null on all MPI ranks but the first.
};

/// Without `out`, the folder is runs/ and the spec's name. If a training diverges the others finish, and the metrics
/// list it under `failures`; if all do, this throws.
RunOutcome run_experiment(Command command, Spec spec, const std::optional<std::filesystem::path>& out,
                          const Session& session);
/// The same, on data that has been read. The spec must suit the command: for a search it has ranges and a `tune`.
RunOutcome run_experiment(Command command, const Experiment& experiment,
                          const std::optional<std::filesystem::path>& out, const Session& session);

/// What tells one run from another (see RunFolder).
Json work_of(const Experiment& experiment);

}  // namespace wattsplit::experiments
