#pragma once

// From weather readings to a grid.

#include "data/frame.h"
#include "data/source.h"
#include "data/weather/series.h"

namespace wattsplit::inline data {

/// Weather is interpolated across missing readings that add up to no more than this.
inline constexpr Seconds kLongestWeatherGap = 12 * kHour;

/// A row gets the mean of the readings within it if they are finer than the step, and otherwise the value at its start.
/// The last reading before a longer gap, or the end, holds for its own interval.
///
/// `max_gap`, the longest distance between readings that is bridged, replaces the limit above.
/// Cubic means a not-a-knot spline through each whole stretch of readings, so no row depends on the grid's extent.
Column align_weather(const WeatherSeries& readings, const Grid& grid, Interpolation interpolation,
                     std::optional<Seconds> max_gap = {});

}  // namespace wattsplit::inline data
