#pragma once

// The classical baselines; see docs/baselines.md. All learn from the training steps alone and run on the CPU.
// `settings` is checked and complete, as for make_model.

#include <memory>

#include "models/model.h"

namespace wattsplit::inline models {

/// The mean of the targets at the `neighbours` training steps whose `window` of inputs is nearest.
std::unique_ptr<Model> make_knn(const Json& settings, const Signature& signature);

/// The mean of `trees` regression trees over a `window` of inputs. Each tree is grown on a bootstrap sample of at most
/// `max_samples` steps, down to `max_depth` (0: no limit) and to leaves of `min_leaf` steps.
std::unique_ptr<Model> make_random_forest(const Json& settings, const Signature& signature);

/// Combinatorial optimisation: at each step, the combination of the loads' states that best explains the mains.
/// `variant` is "residual" or "nilmtk"; `states` is for each load, and 0 means the variant's default.
/// Throws InputError if there would be too many combinations.
std::unique_ptr<Model> make_co(const Json& settings, const Signature& signature);

/// A factorial hidden Markov model: the likeliest path through those combinations. Its settings are make_co's.
std::unique_ptr<Model> make_fhmm(const Json& settings, const Signature& signature);

}  // namespace wattsplit::inline models
