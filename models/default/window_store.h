#pragma once

#include <atomic>
#include <deque>
#include <future>

#include "models/model.h"
#include "optim/trainer.h"

namespace wattsplit::inline models {

/// One window of a network's inputs, and its targets.
struct Example {
  StepMatrix inputs;
  StepMatrix targets;
};

/// Windows laid end to end on a device, for the training loop to gather from.
class WindowStore {
 public:
  WindowStore(Device& device, int windows, int steps, int inputs, int targets);
  WindowStore(const WindowStore&) = delete;  // Its workers refer to it.
  WindowStore& operator=(const WindowStore&) = delete;
  ~WindowStore() { abandoned_ = true; }

  void put(int start, const Example& example) const;

  /// Fills the store anew before each epoch, with windows that follow from the seed and the epoch's number alone.
  /// A GPU takes a step sooner than one core draws its windows, so for a GPU up to `threads` workers each draw one of
  /// the epochs to come. `draw` must be safe to call from several threads, and outlive the store.
  using Draw = std::function<Example(Random&)>;
  void draw_each_epoch(Draw draw, uint64_t seed, int threads);

  Examples examples;

 private:
  struct DrawnEpoch {
    int epoch;
    std::shared_ptr<void> values;  ///< On the host, laid out as the store is.
    std::future<void> done;
  };

  int64_t size() const { return examples.inputs.size() + examples.targets.size(); }
  void draw_epoch(int epoch, float* values) const;
  void start_drawing(int epoch, std::shared_ptr<void> values);
  void upload_drawn(int epoch, int workers);

  Device* device_;
  Arena memory_;
  Draw draw_;
  uint64_t seed_ = 0;
  std::atomic<bool> abandoned_ = false;
  std::deque<DrawnEpoch> ahead_;  ///< Last, so that its workers end before anything that they use.
};

}  // namespace wattsplit::inline models
