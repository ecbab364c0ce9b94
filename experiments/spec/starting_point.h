#pragma once

// Fine-tuning: a spec's `start_from` names a saved network, whose weights its models start from.

#include "experiments/spec/spec.h"
#include "models/model.h"

namespace wattsplit::experiments {

/// Reads that model, and gives the spec its step, its inputs and, where the spec is silent, its settings, with a
/// gentler and shorter training. What that changes is added to `notes`. Throws InputError if the spec's models cannot
/// take it.
StartingPoint adopt_starting_point(Spec& spec, Names& notes);

}  // namespace wattsplit::experiments
