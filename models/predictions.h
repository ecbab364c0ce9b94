#pragma once

// The one form in which `run` and `predict` write predictions.

#include <functional>

#include "data/home/home_spec.h"
#include "models/model.h"

namespace wattsplit::inline models {

/// A model's answer for some rows of one home.
struct Prediction {
  std::string home;
  Grid grid;
  Rows rows;
  StepMatrix watts;
};

/// Sets NaN wherever the mains has no reading, or another input is lacking.
Prediction blank_unmetered(Prediction prediction, const Frame& frame);

/// CSV, handed to `write` a block at a time: `time`, then `home` if there are several, then watts for each target.
void write_predictions(std::span<const Prediction> predictions, const Names& targets,
                       const std::function<void(std::string_view)>& write, bool with_header = true);

/// True if the start of a file is what write_predictions gives for a model's estimates, and not a meter's readings.
bool looks_like_predictions(std::string_view head);

/// The reverse: fills in the watts of `predictions`, which have their homes, rows and sizes. Throws InputError, with
/// the line, if `text` is not what write_predictions gives for them.
void parse_predictions(std::string_view text, const Names& targets, std::span<Prediction> predictions);

}  // namespace wattsplit::inline models
