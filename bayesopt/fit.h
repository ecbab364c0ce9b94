#pragma once

// Choosing a Gaussian process's hyperparameters by marginal likelihood. Inputs lie in the unit cube, and targets have a
// variance near 1.

#include "bayesopt/gaussian_process.h"
#include "support/random.h"

namespace wattsplit::bayesopt {

/// Fits a length scale a dimension, the signal and the noise. A few dozen observations cannot settle that many numbers,
/// so the likelihood is weighted by a broad log-normal prior on each.
Hyperparameters fit_all(const Samples& samples);

/// Fits one length scale for all dimensions, with no prior, a signal of 1 and a noise of 1e-4, as KerasTuner does.
Hyperparameters fit_one_length(const Samples& samples, Random& random);

}  // namespace wattsplit::bayesopt
