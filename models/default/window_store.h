#pragma once

#include "models/model.h"
#include "optim/trainer.h"
#include "support/error.h"

namespace wattsplit::inline models {

/// Windows laid end to end on a device, for the training loop to gather from.
class WindowStore {
 public:
  WindowStore(Device& device, int windows, int steps, int inputs, int targets) : device_(&device), memory_(device) {
    const int64_t rows = int64_t{windows} * steps;
    if (rows * std::max(inputs, targets) > 1 << 30)
      throw InputError("an epoch of {} steps of the series is too long; lower train.epoch_steps", rows);
    const auto take = [&](int columns) {
      return View{memory_.take(rows * columns), static_cast<int>(rows), columns, columns};
    };
    examples = {take(inputs), take(targets)};
    for (int n = 0; n < windows; ++n) examples.starts.push_back(n * steps);
  }

  void put(int start, const StepMatrix& inputs, const StepMatrix& targets) const {
    device_->copy(&examples.inputs.at(start, 0), inputs.values.data(), inputs.values.size() * sizeof(float));
    device_->copy(&examples.targets.at(start, 0), targets.values.data(), targets.values.size() * sizeof(float));
  }

  Examples examples;

 private:
  Device* device_;
  Arena memory_;
};

}  // namespace wattsplit::inline models
