#include "optim/optimiser.h"

#include <algorithm>

namespace wattsplit {

Optimiser::Optimiser(Weights& weights, const UpdateRule& rule, const Schedule& schedule)
    : weights_(&weights), rule_(rule), schedule_(schedule), memory_(weights.device()) {
  const std::size_t count = 2 * weights.layout().trained_size();
  moments_ = {memory_.zeros(count), count};
  for (const auto& [name, parameter] : weights.layout().named()) {
    if (parameter.trained) starts_.push_back(parameter.offset);
  }
  std::ranges::sort(starts_);
}

void Optimiser::minimise(Tape& tape, const MeanLoss& loss) {
  const int size = weights_->layout().trained_size();
  tape.backward(loss.mean);
  tape.run(Advance{tape.progress(), loss.mean.view().data, loss.count.view().data, schedule_});
  tape.run(Join{});
  tape.run(Update{rule_, tape.progress(), size, weights_->values(), weights_->gradients(), moments_.data(),
                  moments_.data() + size, starts_.data(), static_cast<int>(starts_.size())});
}

}  // namespace wattsplit
