#pragma once

#include <span>

#include "data/frame.h"

namespace wattsplit::inline data {

/// Missing wherever a term is. The terms, at least one, have the same length.
Column sum_columns(const std::vector<std::span<const float>>& terms);

/// Q = sqrt(S² - P²), and 0 where the meters' errors make the active power P exceed the apparent power S.
Column reactive_power(std::span<const float> apparent, std::span<const float> active);

/// Of the readings that there are.
double mean_magnitude(std::span<const float> readings);

/// Fills the gaps, for a network's input: a straight line across each inner gap, the nearest reading at the two ends.
/// If there is no reading at all, every value becomes `fallback`.
void bridge_gaps(std::span<float> values, float fallback = 0);

}  // namespace wattsplit::inline data
