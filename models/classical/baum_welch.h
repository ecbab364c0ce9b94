#pragma once

#include <span>

#include "models/classical/chain.h"

namespace wattsplit::classical {

/// Fits a hidden Markov model with Gaussian states to a load's readings, by expectation-maximisation from `chain`.
/// Each run of readings between NaNs is a sequence. Stops early once the log-likelihood gains less than `tolerance`.
Chain baum_welch(Chain chain, std::span<const float> watts, int max_iterations, double tolerance);

}  // namespace wattsplit::classical
