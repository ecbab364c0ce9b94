#pragma once

#include "nn/ops.h"

namespace wattsplit {

/// SGD, Adam or AdamW (kernels/update.h) over all of a network's weights, with a schedule (kernels/progress.h).
class Optimiser {
 public:
  Optimiser(Weights& weights, const UpdateRule& rule, const Schedule& schedule);

  /// Queues the gradient of `loss` and one update.
  void minimise(Tape& tape, const MeanLoss& loss);

  /// The first moments and then the second, on the device: all of the optimiser's state.
  std::span<float> moments() const { return moments_; }

 private:
  Weights* weights_;
  UpdateRule rule_;
  Schedule schedule_;
  Arena memory_;
  std::span<float> moments_;
  std::vector<int> starts_;  ///< Of the trained arrays.
};

}  // namespace wattsplit
