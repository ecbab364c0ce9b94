#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/random.h"

namespace wattsplit::classical {

/// The centres, ascending, of `k` clusters of the values that are not NaN; fewer if there are fewer distinct values.
/// Of more than `max_values` values, that many are drawn with replacement.
std::vector<double> k_means(std::vector<float> values, int k, int64_t max_values, Random& random);

/// The index of the nearest of some ascending levels. A tie goes to the higher.
int nearest_level(std::span<const double> levels, double value);

}  // namespace wattsplit::classical
