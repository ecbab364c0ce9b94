#pragma once

#include <span>

#include "data/power/trace.h"

namespace wattsplit {

/// A home can draw this much, so nothing below it is a spike, however rare: a kettle is safe.
inline constexpr double kPlausibleWatts = 30e3;

/// The power, of either sign, beyond which a reading is impossible: ten times the meter's own high readings, so a
/// substation is safe too. Those are the 99th percentile of the readings that are not 0, and at most the third largest.
double spike_limit(std::span<const Piece> pieces);

}  // namespace wattsplit
