#include "optim/batches.h"

#include <algorithm>

namespace wattsplit {

Batches::Batches(Tape& tape, int batch, int most_batches)
    : tape_(&tape), batch_(batch), starts_(tape.memory().take<int>(int64_t{batch} * most_batches)) {}

Tensor Batches::gather(const View& series, int offset, int steps, bool blank_padding) const {
  Tensor windows = tape_->result({batch_, steps, series.columns});
  tape_->run(
      Gather{series, starts_, &tape_->progress()->cursor, batch_, steps, offset, blank_padding, windows.view().data});
  return windows;
}

int Batches::load(std::span<const int> starts, uint32_t step) const {
  std::vector<int> padded(starts.begin(), starts.end());
  for (std::size_t n = 0; padded.size() % batch_ != 0; ++n) padded.push_back(~starts[n % starts.size()]);
  tape_->device().copy(starts_, padded.data(), padded.size() * sizeof(int));
  const Progress fresh{.step = step};
  tape_->device().copy(tape_->progress(), &fresh, sizeof fresh);
  return static_cast<int>(padded.size() / batch_);
}

int even_batch(int64_t windows, int most) {
  return static_cast<int>(ceil_div(windows, ceil_div(windows, std::max(most, 1))));
}

}  // namespace wattsplit
