#pragma once

// Feeding a network with windows. The series is on the device once, and each step gathers its windows by index.

#include <span>

#include "nn/tape.h"

namespace wattsplit {

/// What a network sees of a series, and which of those steps it answers for.
struct WindowShape {
  int steps = 1;
  int first_output = 0;
  int output_steps = 1;
};

/// Gathers the batches of one tape, in an order that the host sets between runs of steps.
class Batches {
 public:
  Batches(Tape& tape, int batch, int most_batches);

  /// Queues the gathering of the next batch of `series`, `steps` rows from `offset` on in each window.
  Tensor inputs(const View& series, int steps) const { return gather(series, 0, steps, false); }
  Tensor targets(const View& series, const WindowShape& shape) const {
    return gather(series, shape.first_output, shape.output_steps, true);
  }

  /// Sets the windows to come, pads them to whole batches and returns how many those are. It clears the tape's tally
  /// of losses, and tells it that `step` updates have been made.
  int load(std::span<const int> starts, uint32_t step = 0) const;

  /// Waits for the queued steps.
  Progress progress() const { return tape_->device().download(tape_->progress(), 1)[0]; }

 private:
  Tensor gather(const View& series, int offset, int steps, bool blank_padding) const;

  Tape* tape_;
  int batch_;
  int* starts_;
};

/// The size of batch that covers `windows` in equal batches of at most `most`, wasting least on padding.
int even_batch(int64_t windows, int most);

}  // namespace wattsplit
