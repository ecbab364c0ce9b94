#include "data/power/derive.h"

#include <algorithm>
#include <cmath>
#include "support/statistics.h"

namespace wattsplit::inline data {

Column sum_columns(const std::vector<std::span<const float>>& terms) {
  Column sum(terms.at(0).size());
  for (const std::span<const float> term : terms) std::ranges::transform(sum, term, sum.begin(), std::plus());
  return sum;
}

Column reactive_power(std::span<const float> apparent, std::span<const float> active) {
  Column reactive(apparent.size());
  std::ranges::transform(apparent, active, reactive.begin(), [](double s, double p) {
    const double square = s * s - p * p;
    return static_cast<float>(square < 0 ? 0 : std::sqrt(square));  // NaN passes through.
  });
  return reactive;
}

double mean_magnitude(std::span<const float> readings) {
  RunningMean magnitude;
  for (const float reading : readings) magnitude.add(std::abs(reading));
  return magnitude.mean();
}

void bridge_gaps(std::span<float> values, float fallback) {
  for (std::size_t first = 0, end = 0; first < values.size(); first = ++end) {
    while (end < values.size() && std::isnan(values[end])) ++end;
    const bool has_after = end < values.size();
    const float before = first > 0 ? values[first - 1] : has_after ? values[end] : fallback;
    const float after = has_after ? values[end] : before;
    for (std::size_t i = first; i < end; ++i) {
      values[i] = std::lerp(before, after, static_cast<float>(i - first + 1) / static_cast<float>(end - first + 1));
    }
  }
}

}  // namespace wattsplit::inline data
