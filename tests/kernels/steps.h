#pragma once

// Whole training steps of small networks, which is where kernels are fused and deferred.

#include "nn/layers.h"
#include "optim/optimiser.h"
#include "tests/devices.h"

namespace wattsplit {

struct StepCase {
  std::string name;
  Shape input;
  std::function<void(Sequential&)> build;
  LossKind loss = LossKind::mse;
  UpdateRule rule{.kind = UpdateRule::Kind::sgd};
  Precision precision = Precision::float32;
};

/// A case's training step on one device. Its batches are gathered from a seeded series, as a Trainer's are.
class Steps {
 public:
  Steps(const StepCase& test, Device& device);

  /// Takes two steps, and returns how each array of weights has changed.
  std::map<std::string, std::vector<float>> run();

  std::vector<Kernel> kernels;

 private:
  Sequential network_;
  Weights weights_;
  Optimiser optimiser_;
  Tape tape_;
};

/// Each array's change must be the CPU's, within `tolerance` of its norm.
void expect_the_same_steps(Device& device, const StepCase& test, double tolerance = 2e-4);

}  // namespace wattsplit
