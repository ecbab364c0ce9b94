#pragma once

#include <span>

namespace wattsplit::inline data {

/// A home can draw this much, so nothing below it is a spike, however rare: a kettle is safe.
inline constexpr double kPlausibleWatts = 30e3;

/// The power, of either sign, beyond which a reading is impossible: ten times the meter's own high readings, so a
/// substation is safe too. Those are the 99th percentile of the readings that are not 0, and at most the third largest.
double spike_limit(std::span<const float> watts);

/// True if any value lies beyond the limit, of either sign.
bool any_beyond(std::span<const float> watts, double limit);

}  // namespace wattsplit::inline data
