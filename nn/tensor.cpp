#include "nn/tensor.h"

#include <fmt/core.h>

namespace wattsplit {
namespace {

/// From this many floats on, a launch costs little beside the work, and memory matters more.
constexpr int64_t kLargeBuffer = 1 << 22;

}  // namespace

std::string Shape::text() const { return fmt::format("[{}, {}, {}]", batch, time, channels); }

float* Pool::take(int64_t size) {
  auto [first, end] = free_.equal_range(size);
  if (fuses_) {
    // A GPU fuses neighbouring kernels unless one overwrites what another reads, so a buffer rests before it is reused.
    const int resting = size == 1 ? 64 : size < kLargeBuffer ? 3 : 0;
    return std::distance(first, end) > resting ? free_.extract(first).mapped() : arena_.take(size);
  }
  // The one given back last is the likeliest to be in the cache.
  return first == end ? arena_.take(size) : free_.extract(--end).mapped();
}

Storage::~Storage() {
  if (keep) return;
  pool->give_back(values, shape.size());
  if (gradient != nullptr) pool->give_back(gradient, shape.size());
}

}  // namespace wattsplit
