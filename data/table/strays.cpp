#include "data/table/strays.h"

#include <algorithm>
#include <limits>

namespace wattsplit::inline data {
namespace {

constexpr std::size_t kFewestToGoBy = 10;

/// The median distance from one row to the next, in whichever direction.
Seconds usual_distance(std::span<const Seconds> times) {
  std::vector<Seconds> distances;
  for (std::size_t row = 1; row < times.size(); ++row) {
    if (times[row] != times[row - 1]) distances.push_back(std::abs(times[row] - times[row - 1]));
  }
  const auto median = distances.begin() + std::ssize(distances) / 2;
  std::ranges::nth_element(distances, median);
  return *median;
}

}  // namespace

std::vector<RowRange> find_strays(std::span<const Seconds> times, std::span<const std::size_t> leaps) {
  if (leaps.empty()) return {};
  // Leaps are the rule in a file of months, or in one whose rows are in no order.
  const Seconds usual = usual_distance(times);
  if (20 * usual > kLeap) return {};

  std::vector<RowRange> pieces{{}};
  for (const std::size_t row : leaps) {
    pieces.back().end = row;
    pieces.push_back({row});
  }
  pieces.back().end = times.size();
  const auto size_of = [](const RowRange& piece) { return piece.end - piece.first; };
  const std::size_t largest = size_of(std::ranges::max(pieces, {}, size_of));
  if (largest < kFewestToGoBy) return {};
  const auto is_few = [&](const RowRange& piece) { return size_of(piece) <= std::min(kMostStrays, largest / 3); };

  Seconds earliest = std::numeric_limits<Seconds>::max(), latest = std::numeric_limits<Seconds>::min();
  for (const RowRange& piece : pieces) {
    if (is_few(piece)) continue;
    const auto [low, high] = std::ranges::minmax(times.subspan(piece.first, size_of(piece)));
    earliest = std::min(earliest, low), latest = std::max(latest, high);
  }
  std::erase_if(pieces, [&](const RowRange& piece) {
    const bool far_away = times[piece.first] < earliest - kFarAway || times[piece.first] > latest + kFarAway;
    const bool is_inner = piece.first > 0 && piece.end < times.size();
    const Seconds hole = is_inner ? std::abs(times[piece.end] - times[piece.first - 1]) - usual : 0;
    const bool fills_a_hole = 2 * std::abs(hole - static_cast<Seconds>(size_of(piece)) * usual) < usual;
    return !is_few(piece) || !(far_away || fills_a_hole);
  });
  return pieces;
}

}  // namespace wattsplit::inline data
