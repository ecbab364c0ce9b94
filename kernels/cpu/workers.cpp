#include "kernels/cpu/workers.h"

namespace wattsplit::cpu {

float* Scratch::reserve(int64_t count) {
  if (count > capacity_) {
    memory_ = device_->allocate(count * sizeof(float));
    capacity_ = count;
  }
  return static_cast<float*>(memory_.get());
}

int Workers::threads_for(int64_t cycles) const {
  constexpr int64_t kWorthAThread = 8'000;
  return static_cast<int>(std::clamp<int64_t>(cycles / kWorthAThread, 1, std::ssize(own_)));
}

}  // namespace wattsplit::cpu
