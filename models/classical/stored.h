#pragma once

// Checks on what is read from a model's file.

#include <cstdint>
#include <string>
#include <vector>

#include "nn/safetensors.h"

namespace wattsplit::classical {

/// Files hold floats alone, and a float holds the whole numbers up to this one.
inline constexpr int64_t kLargestStoredIndex = 1 << 24;

/// Throws InputError, naming the array, unless `value` is a whole number in [begin, end).
int32_t to_index(float value, int64_t begin, int64_t end, const std::string& name);

}  // namespace wattsplit::classical
