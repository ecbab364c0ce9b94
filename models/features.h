#pragma once

// From a home's columns to a model's input channels. Training and `predict` both come through here.

#include "data/home/home_spec.h"
#include "data/power/derive.h"
#include "fsr/components.h"
#include "models/model.h"

namespace wattsplit::inline models {

/// The columns that these inputs are made from.
Names columns_for(const Names& inputs);

/// "calendar.month.0" to "calendar.month.11" for "calendar.month", and "fsr.X.mains" and "fsr.X.X" for "fsr.X".
Names channel_names(const Names& inputs);

bool uses_fsr(const Names& inputs);

/// From a spec's `fsr` entry.
fsr::Settings fsr_settings(const Json& entry, const Grid& grid);

Signature make_signature(const Names& inputs, const Names& targets, const HomeSpec& home, Seconds step);

struct Features {
  Inputs inputs;
  std::vector<bool> short_history;  ///< For each day, whether an FSR window reached outside the record.
};

/// An input is a column, "calendar.X", or "fsr.X" for the selected components of the mains and of column X.
Features make_features(const Names& inputs, const Frame& frame, const Holidays& holidays, const Json& fsr_entry);

/// Throws InputError if a column has no reading beside the mains', and returns a note for each that is missing where
/// the mains is not.
Names check_coverage(const Names& columns, const Frame& frame);

/// Sets the frame's `lacks_inputs`, with notes. A short gap in one of the columns is bridged. Across a long one, a
/// model could only guess. Throws InputError as `check_coverage` does.
void mark_steps_without_inputs(const Names& columns, Frame& frame);

}  // namespace wattsplit::inline models
