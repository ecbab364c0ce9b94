#pragma once

#include <span>
#include <vector>

#include "fsr/components.h"

namespace wattsplit::fsr {

/// Spearman's coefficient between each component of the load and the same one of the weather. NaN if either is flat.
std::array<double, kComponents> correlate(const Decomposition& load, const Decomposition& weather);

/// The components whose coefficient is below the threshold.
ComponentSet select(const std::array<double, kComponents>& correlations, double threshold);

/// The two channels that FSR gives a network: for each series, its selected components plus its DC term.
struct Features {
  std::vector<float> load;                  ///< [days, steps_per_day]. NaN on days where the load has no reading.
  std::vector<float> weather;               ///< Likewise.
  std::vector<ComponentSet> lacks_history;  ///< [days]
};

/// `load` and `weather` are [days, steps_per_day] with NaN for gaps.
Features make_features(std::span<const float> load, std::span<const float> weather, const Settings& settings);

}  // namespace wattsplit::fsr
