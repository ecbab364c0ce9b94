#include "data/power/spikes.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace wattsplit::inline data {

bool any_beyond(std::span<const float> watts, double limit) {
  // With no early exit, the compiler tests many at once.
  const auto bound = static_cast<float>(limit);
  int found = 0;
  for (const float power : watts) found |= std::abs(power) > bound ? 1 : 0;
  return found != 0;
}

double spike_limit(std::span<const float> watts) {
  constexpr double kMoreThanTheWorldUses = 1e14;
  if (!any_beyond(watts, kPlausibleWatts)) return kPlausibleWatts;
  std::vector<double> sizes;
  for (const float power : watts) {
    if (std::abs(power) > 0) sizes.push_back(std::abs(power));
  }
  const std::ptrdiff_t rank = std::min(std::max<std::ptrdiff_t>(std::ssize(sizes) / 100, 2), std::ssize(sizes) / 2);
  std::ranges::nth_element(sizes, sizes.begin() + rank, std::greater());
  return std::clamp(10 * sizes[rank], kPlausibleWatts, kMoreThanTheWorldUses);
}

}  // namespace wattsplit::inline data
