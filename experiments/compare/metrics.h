#pragma once

// How well a load was predicted; docs/metrics.md has the formulas.

#include <span>

#include "data/time/time.h"
#include "support/json_fwd.h"

namespace wattsplit::experiments {

/// Scores a prediction against the truth (watts, of equal length) over the steps where both are finite. A load is on at
/// `on_watts` or more. The keys are mae, rmse, eo_wh, eo_percent, eu_wh, eu_percent, et_wh, et_percent, sae, r2,
/// explained_variance, nmse, nmse_paper, recall, precision, accuracy, f1, true_kwh, predicted_kwh, steps and
/// missing_steps. An undefined value is null, and `undefined`, which is always there, maps its key to the reason.
Json score_load(std::span<const float> truth, std::span<const float> prediction, Seconds step, double on_watts);

/// `results` is an array of scores, each with `model`, `seed`, `target` and any further numbers. Gives an array with
/// {model, target, seeds, mean, sd, undefined} for each model and target, in order of first appearance. `seeds` is
/// their count; `mean` and `sd` (the sample standard deviation) map each key to a value. A value that any seed lacks is
/// null in both, as is the `sd` of a single seed; `undefined` maps "mean" and "sd" each to {key: reason}.
Json summarise_seeds(const Json& results);

}  // namespace wattsplit::experiments
