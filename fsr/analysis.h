#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fsr/components.h"

namespace wattsplit::fsr {

/// An approximation of one day's readings.
struct Reconstruction {
  std::vector<double> values;  ///< [steps_per_day]
  double mae = 0;              ///< Against the readings, in their unit. NaN if the day has none.
};

struct SeriesAnalysis {
  Decomposition decomposition;
  std::vector<double> selected;                ///< The selected components plus the DC term, [steps_per_day].
  Reconstruction fsr;                          ///< All seven components plus the DC term.
  std::optional<Reconstruction> conventional;  ///< From one fit to 364 days, if the record has them.
};

/// Correlations are Spearman's, and NaN where either side is flat.
struct DayAnalysis {
  SeriesAnalysis load;
  SeriesAnalysis weather;
  std::array<double, kComponents> correlations{};
  ComponentSet selected;
  double raw_correlation = 0;       ///< Between the day's readings.
  double selected_correlation = 0;  ///< Between load.selected and weather.selected.
};

/// One day of one series, with no `selected`. `waves` was made from the series; many days can share it.
SeriesAnalysis analyse_series(std::span<const float> series, const Decomposer& waves, const Settings& settings,
                              std::size_t day);

/// Everything about one day. `load` and `weather` are [days, steps_per_day] with NaN for gaps; `day` counts from 0.
DayAnalysis analyse_day(std::span<const float> load, std::span<const float> weather, const Settings& settings,
                        std::size_t day);

}  // namespace wattsplit::fsr
