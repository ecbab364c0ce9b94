#pragma once

#include "experiments/run/experiment.h"
#include "models/session.h"

namespace wattsplit::reproduce {

/// About how many seconds an experiment's networks will train on this machine, from timing a few steps of each. Where
/// training stops early, its length is a guess. The classical models, which take seconds, are not counted.
double estimate_seconds(const experiments::Experiment& experiment, const Machine& machine);

}  // namespace wattsplit::reproduce
