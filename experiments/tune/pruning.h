#pragma once

// Giving up on hopeless trials. A trial's first repeat has to keep up with those before it, and only the most promising
// trials get their other repeats.

#include <span>

#include "experiments/run/job.h"
#include "experiments/tune/trial_log.h"

namespace wattsplit::experiments {

/// Hurdles at `first_epoch` and each doubling of it: the median, over `earlier` trials, of the lowest validation loss
/// that each had reached by then. None while there are too few to go by.
std::vector<Hurdle> hurdles_from(std::span<const Trial> earlier, int first_epoch);

/// Whether a first repeat's score is among the best quarter of the earlier trials' first scores.
bool deserves_repeats(double score, std::span<const Trial> earlier);

}  // namespace wattsplit::experiments
