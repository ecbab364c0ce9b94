#include "data/power/spikes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <vector>

namespace wattsplit::inline data {

float largest_of(std::span<const float> watts) {
  // Sizes are in the order of their bits, and whole numbers can be compared many at once.
  constexpr std::int32_t kInfinity = 0x7F800000;
  std::int32_t largest = 0;
  for (const float power : watts) {
    const std::int32_t size = std::bit_cast<std::int32_t>(power) & 0x7FFFFFFF;
    largest = std::max(largest, size <= kInfinity ? size : 0);
  }
  return std::bit_cast<float>(largest);
}

double spike_limit(std::span<const float> watts) {
  constexpr double kMoreThanTheWorldUses = 1e14;
  constexpr std::array<float, 2> kFullRegisters = {32767, 65535};
  std::vector<double> sizes;
  std::map<float, std::size_t> huge;  // With their counts. Each is among the sizes only once.
  for (const float power : watts) {
    const float size = std::abs(power);
    if (size > kPlausibleWatts ? huge[size]++ == 0 : size > 0) sizes.push_back(size);
  }
  if (huge.empty()) return kPlausibleWatts;
  const std::ptrdiff_t rank = std::min(std::max<std::ptrdiff_t>(std::ssize(sizes) / 100, 2), std::ssize(sizes) / 2);
  std::ranges::nth_element(sizes, sizes.begin() + rank, std::greater());
  const double high = sizes[rank], limit = std::clamp(10 * high, kPlausibleWatts, kMoreThanTheWorldUses);
  for (const auto& [size, count] : huge) {
    const bool is_stuck = count >= 3 && size > 2 * high;
    const bool is_overflow = huge.size() <= 2 && std::ranges::count(kFullRegisters, size) > 0;
    if (is_stuck || is_overflow) return std::min(limit, size - 0.5);
  }
  return limit;
}

}  // namespace wattsplit::inline data
