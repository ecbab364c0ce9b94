#pragma once

// From a home's readings to columns on its grid.

#include "data/home/gather.h"

namespace wattsplit::inline data {

/// Joins the sources' sums, which is missing wherever `unsound` says. Throws InputError if two of them cover the same
/// time with other readings, as two different meters do.
Metered power_column(std::span<const MeterSum> sums, const Grid& grid, std::span<const Unsound> unsound = {});

/// If the mains adds the home's own power to a grid meter, or subtracts its exports: what passed that meter.
std::optional<GridFlows> grid_flows(std::span<const MeterSum> mains, const Grid& grid,
                                    std::span<const Unsound> unsound);

/// All the sources' readings of a weather column, averaged where they share a time. It uses the gauges up.
WeatherSeries weather_readings(std::span<const GaugeSum> sums);

}  // namespace wattsplit::inline data
