#pragma once

// What each of the two shipped networks is taught: how a made-up home becomes its inputs and targets, and its loss.

#include "experiments/household/library.h"
#include "models/default/window_store.h"
#include "nn/network.h"

namespace wattsplit::household {

class Lesson {
 public:
  virtual ~Lesson() = default;
  virtual Network& network() = 0;
  virtual Example draw(Random& random) const = 0;
  virtual MeanLoss loss(Tape& tape, const Tensor& output, const Tensor& targets) const = 0;
  /// The network as `profile` reads it.
  virtual Safetensors stored() const = 0;
};

/// `library` is by the quarter hour for the first and by the minute for the second, and must outlive the lesson.
std::unique_ptr<Lesson> large_loads_lesson(const std::vector<RealRecord>& library, uint64_t seed);
/// `settings` are a default model's.
std::unique_ptr<Lesson> appliances_lesson(const std::vector<RealRecord>& library, const Json& settings, uint64_t seed);

}  // namespace wattsplit::household
