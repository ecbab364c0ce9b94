#include "models/classical/stored.h"

#include <algorithm>
#include <cmath>

#include "support/error.h"

namespace wattsplit::classical {

const Array& find_finite(const Arrays& arrays, const std::string& name, const std::vector<int64_t>& shape) {
  const Array& array = find_array(arrays, name, shape);
  if (array.values.empty()) throw InputError("the array '{}' is empty", name);
  if (!std::ranges::all_of(array.values, [](float value) { return std::isfinite(value); })) {
    throw InputError("the array '{}' holds a value that is not finite", name);
  }
  return array;
}

int32_t to_index(float value, int64_t begin, int64_t end, const std::string& name) {
  const bool whole = std::abs(value) <= kLargestStoredIndex && value == std::trunc(value);
  if (!whole || static_cast<int64_t>(value) < begin || static_cast<int64_t>(value) >= end) {
    throw InputError("the array '{}' holds {} where a whole number from {} to {} belongs", name, value, begin, end - 1);
  }
  return static_cast<int32_t>(value);
}

}  // namespace wattsplit::classical
