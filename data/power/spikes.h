#pragma once

#include <span>

namespace wattsplit::inline data {

/// A home can draw this much, so nothing below it is a spike, however rare: a kettle is safe.
inline constexpr double kPlausibleWatts = 30e3;

/// The power, of either sign, beyond which a reading is impossible: ten times the meter's own high readings, so a
/// substation is safe too. Those are the 99th percentile of the readings that are not 0, and at most the third largest.
/// A meter that is stuck at one huge value does not raise them, and that value is beyond the limit.
double spike_limit(std::span<const float> watts);

/// The largest size among the readings; 0 if there is none.
float largest_of(std::span<const float> watts);

}  // namespace wattsplit::inline data
