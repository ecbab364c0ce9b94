#include "data/power/spikes.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace wattsplit {

double spike_limit(std::span<const Piece> pieces) {
  constexpr double kMoreThanTheWorldUses = 1e14;
  const auto is_plausible = [](const Piece& piece) { return std::abs(piece.watts) <= kPlausibleWatts; };
  if (std::ranges::all_of(pieces, is_plausible)) return kPlausibleWatts;
  std::vector<double> sizes;
  for (const Piece& piece : pieces) {
    if (piece.watts != 0) sizes.push_back(std::abs(piece.watts));
  }
  const std::ptrdiff_t rank = std::min(std::max<std::ptrdiff_t>(std::ssize(sizes) / 100, 2), std::ssize(sizes) / 2);
  std::ranges::nth_element(sizes, sizes.begin() + rank, std::greater());
  return std::clamp(10 * sizes[rank], kPlausibleWatts, kMoreThanTheWorldUses);
}

}  // namespace wattsplit
