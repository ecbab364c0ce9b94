#include "models/classical/stored.h"

#include <cmath>

#include "support/error.h"

namespace wattsplit::classical {

int32_t to_index(float value, int64_t begin, int64_t end, const std::string& name) {
  const bool whole = std::abs(value) <= kLargestStoredIndex && value == std::trunc(value);
  if (!whole || static_cast<int64_t>(value) < begin || static_cast<int64_t>(value) >= end) {
    throw InputError("the array '{}' holds {} where a whole number from {} to {} belongs", name, value, begin, end - 1);
  }
  return static_cast<int32_t>(value);
}

}  // namespace wattsplit::classical
