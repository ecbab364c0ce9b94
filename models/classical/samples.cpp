#include "models/classical/samples.h"

#include <algorithm>
#include <cmath>

#include "support/error.h"

namespace wattsplit::classical {

Features::Features(const Signature& signature, int window) {
  for (int channel = 0; channel < std::ssize(signature.inputs); ++channel) {
    // Weather and calendar hardly change within a window, so their neighbours would only add dimensions.
    const int width = signature.inputs[channel] == Signature::Kind::power ? window : 1;
    for (int i = 0; i < width; ++i) taps_.push_back({channel, i - width / 2});
  }
}

Reach Features::reach() const {
  const auto [first, last] = std::ranges::minmax(taps_, {}, &Tap::offset);
  return {-first.offset, last.offset};
}

void Features::write(const Inputs& inputs, int64_t row, float* features) const {
  for (const auto [channel, offset] : taps_) {
    *features++ = inputs.at(std::clamp<int64_t>(row + offset, 0, inputs.steps - 1), channel);
  }
}

StepMatrix Features::of(const Inputs& inputs, const Rows& rows) const {
  StepMatrix features(rows.size(), size());
  for (int64_t i = 0; i < rows.size(); ++i) write(inputs, rows.begin + i, &features.at(i, 0));
  return features;
}

std::vector<StepIndex> training_steps(std::span<const Record> records, const Signature& signature) {
  std::vector<StepIndex> steps;
  std::vector<bool> seen(signature.targets.size());
  for (int32_t index = 0; index < std::ssize(records); ++index) {
    const Record& record = records[index];
    for (int32_t row = 0; row < record.targets.steps; ++row) {
      if (record.parts[row] != Part::training) continue;
      bool any = false;
      for (int target = 0; target < record.targets.channels; ++target) {
        if (!std::isnan(record.targets.at(row, target))) seen[target] = any = true;
      }
      if (any) steps.push_back({index, row});
    }
  }
  for (std::size_t target = 0; target < seen.size(); ++target) {
    if (!seen[target]) throw InputError("'{}' has no reading in the training part", signature.targets[target]);
  }
  return steps;
}

Samples gather_samples(std::span<const Record> records, std::span<const StepIndex> steps, const Features& features) {
  const int targets = records[0].targets.channels;
  Samples samples{StepMatrix(std::ssize(steps), features.size()), StepMatrix(std::ssize(steps), targets)};
  for (int64_t i = 0; i < std::ssize(steps); ++i) {
    const Record& record = records[steps[i].record];
    features.write(record.inputs, steps[i].row, &samples.features.at(i, 0));
    for (int target = 0; target < targets; ++target) {
      samples.targets.at(i, target) = record.targets.at(steps[i].row, target);
    }
  }
  return samples;
}

}  // namespace wattsplit::classical
