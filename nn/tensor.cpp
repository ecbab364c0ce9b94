#include "nn/tensor.h"

#include <fmt/core.h>

namespace wattsplit {

std::string Shape::text() const { return fmt::format("[{}, {}, {}]", batch, time, channels); }

float* Pool::take(int64_t size) {
  auto [first, end] = free_.equal_range(size);
  // The one given back last is the likeliest to be in the cache.
  return first == end ? arena_.take(size) : free_.extract(--end).mapped();
}

Storage::~Storage() {
  if (keep) return;
  pool->give_back(values, shape.size());
  if (gradient != nullptr) pool->give_back(gradient, shape.size());
}

}  // namespace wattsplit
