#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fsr/components.h"

namespace wattsplit::fsr {

/// The method that FSR is compared with: all seven waves in one fit to the same 364 days. Returns their sum on `day`,
/// [steps_per_day], shifted to the mean of that day's readings; nothing if the window reaches outside the series.
std::optional<std::vector<double>> conventional_fourier(std::span<const float> series, const Settings& settings,
                                                        std::size_t day);

}  // namespace wattsplit::fsr
