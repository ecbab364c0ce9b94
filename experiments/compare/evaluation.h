#pragma once

// Putting a trained model to the test part, or to the validation part.

#include "experiments/run/experiment.h"
#include "models/predictions.h"

namespace wattsplit::experiments {

/// One prediction for each home that has test steps.
std::vector<Prediction> predict_test_part(const Experiment& experiment, const Json& settings, const Model& model,
                                          const Hardware& hardware);

/// The same, bit for bit, from the file that a run of this experiment wrote. Throws InputError on any other file.
std::vector<Prediction> read_predictions(const Experiment& experiment, const std::filesystem::path& csv);

/// Zero at every test step with a reading: the score to beat.
std::vector<Prediction> predict_zero(const Experiment& experiment);

/// An object for each target, with `target` and the metrics of metrics.h over all tested homes together.
Json score_test_part(const Experiment& experiment, const std::vector<Prediction>& predictions);

/// A trial's score, from the validation part alone: the squared or absolute error, as the spec's `tune.score` says,
/// over that of always answering with the training mean; averaged over the targets. Unlike a network's own loss, it
/// means the same under every scaling, loss and type of model.
double score_validation_part(const Experiment& experiment, const Json& settings, const Model& model,
                             const Hardware& hardware);

}  // namespace wattsplit::experiments
