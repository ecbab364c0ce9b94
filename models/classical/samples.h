#pragma once

// The record as a table for regression: a row of features and a row of targets for each training step.

#include <cstdint>
#include <span>
#include <vector>

#include "models/model.h"

namespace wattsplit::classical {

/// A step's features: `window` centred readings of each power channel, and the step's own value of every other channel.
/// Past a record's ends, its first and last readings repeat.
class Features {
 public:
  struct Tap {
    int channel;
    int offset;  ///< In steps.
  };

  Features(const Signature& signature, int window);

  int size() const { return static_cast<int>(taps_.size()); }
  const Tap& tap(int feature) const { return taps_[feature]; }
  Reach reach() const;

  /// [rows.size(), size()]
  StepMatrix of(const Inputs& inputs, const Rows& rows) const;
  void write(const Inputs& inputs, int64_t row, float* features) const;

 private:
  std::vector<Tap> taps_;
};

struct StepIndex {
  int32_t record;
  int32_t row;
};

/// The training steps that have a reading of some target. Throws InputError if there is a target with none at all.
std::vector<StepIndex> training_steps(std::span<const Record> records, const Signature& signature);

struct Samples {
  StepMatrix features;
  StepMatrix targets;  ///< NaN where there is no reading.
};

Samples gather_samples(std::span<const Record> records, std::span<const StepIndex> steps, const Features& features);

}  // namespace wattsplit::classical
