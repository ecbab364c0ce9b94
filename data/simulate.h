#pragma once

#include <array>
#include <cstdint>

#include "data/frame.h"

namespace wattsplit::inline data {

struct Simulation {
  std::uint64_t seed = 0;
  Seconds step = 30 * kMinute;  ///< Any that divides a day.
  Day first_day = 19358;        ///< 2023-01-01.
  std::size_t days = 365;
};

/// Those that a meter and a weather station would show.
inline constexpr auto kSimulatedColumns = std::to_array<const char*>(
    {"mains", "heat_pump", "lighting", "kettle", "fridge", "dishwasher", "temperature", "irradiance"});

/// A made-up home in a northern maritime climate, on UTC. The columns:
///   temperature (°C) and irradiance (W/m²), at each row's start;
///   heat_pump, lighting, kettle, fridge, dishwasher, the unmetered rest, and their sum, mains (mean W).
/// A seed gives the same bits on every platform. What happens on a day depends on neither the step nor the first day.
Frame simulate_home(const Simulation& simulation);

}  // namespace wattsplit::inline data
