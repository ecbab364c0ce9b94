#pragma once

// The stretches of a mains that cannot be believed. A sub-meter may be idle or steady for as long as it likes, and so
// may one phase or one tariff: so each rule is about all the meters of the sum together.

#include "data/home/readings.h"

namespace wattsplit::inline data {

/// Many loggers write 0 while they are down. Panels can bring a home's use to 0 by day, but no connected home uses
/// nothing for a day and a night. This is the shortest day of a year with summer time.
inline constexpr Seconds kShortestOutage = 23 * kHour;

/// One entry for each cause. Readings that are `too_coarse` apart, or more, count as unsound unless that is 0.
std::vector<Unsound> unsound_stretches(const MeterSum& mains, Seconds too_coarse);

/// If the readings end in what may yet become such a stretch, its start.
std::optional<Seconds> undecided_from(const MeterSum& mains);

}  // namespace wattsplit::inline data
