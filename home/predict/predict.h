#pragma once

// Applying a saved model to one home.

#include "home/predict/match_files.h"
#include "models/predictions.h"

namespace wattsplit::home {

/// A home's readings on the model's grid, fit for it. The frame's notes say what the user should know of them.
struct PreparedHome {
  Frame frame;
  Holidays holidays;
};

/// Reads the files and checks them. Throws InputError if the model could only guess at them.
PreparedHome read_home(const SavedModel& saved, const PredictRequest& request);

/// Throws InputError if the mains is so far from the training home's that it must be in another unit. `guessed` is
/// MatchedHome's.
void check_unit(const SavedModel& saved, const Column& mains, bool guessed);

/// Every step from the first mains reading to the last, blank where the mains is. `frame` has the model's step and
/// columns; notes are added to it.
Prediction predict_frame(const SavedModel& saved, Frame& frame, const Holidays& holidays, const Hardware& hardware);

}  // namespace wattsplit::home
