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

/// Marks the steps that lack one of the model's inputs. Throws InputError if those are most of the metered ones.
void check_inputs(const SavedModel& saved, Frame& frame);

/// Every step from the first mains reading to the last, blank where the mains is. `frame` has the model's step and
/// columns; notes are added to it.
Prediction predict_frame(const SavedModel& saved, Frame& frame, const Holidays& holidays, const Hardware& hardware);

/// The same, handed to `use` in order, a piece at a time, so that a long record's is never held whole.
void predict_in_pieces(const SavedModel& saved, Frame& frame, const Holidays& holidays, const Hardware& hardware,
                       const std::function<void(const Prediction&)>& use);

}  // namespace wattsplit::home
