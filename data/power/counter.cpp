#include "data/power/counter.h"

#include <algorithm>
#include <cmath>

namespace wattsplit::inline data {
namespace {

constexpr std::size_t kRisesPerFall = 10;
constexpr std::size_t kRisesToBeSure = 10;

bool is_reset(double from, double to) { return to >= 0 && to < from / 2; }

}  // namespace

bool Trend::nearly_always_rises() const { return rises > 0 && rises >= kRisesPerFall * falls; }

// A counter that starts again each day has few rises to each fall. Its falls are resets, though, and it rests at the
// top of each rise, where a load would drop back.
bool Trend::climbs_like_stairs() const {
  const bool falls_are_resets = static_cast<double>(resets) >= 0.8 * static_cast<double>(falls);
  const bool rises_outnumber_falls = static_cast<double>(rises) >= 1.5 * static_cast<double>(falls) + 5;
  const bool rests_after_rising = static_cast<double>(high_holds) > 0.25 * static_cast<double>(steps);
  return falls_are_resets && rises_outnumber_falls && rests_after_rising;
}

bool Trend::climbs() const {
  return (nearly_always_rises() && rises >= kRisesToBeSure) || climbs_like_stairs() || climbs_from_far_up();
}

bool Trend::climbs_from_far_up() const {
  // In mean rises. The fewer there are, the further up they must start.
  const double least_start = rises >= kRisesToBeSure ? 50 : 2000;
  return nearly_always_rises() && first > least_start * total_rise / static_cast<double>(rises);
}

Trend trend_of(std::span<const double> values) {
  Trend trend;
  std::optional<double> last;
  bool rose = false;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    if (!last) {
      trend.first = value;
    } else if (value > *last) {
      ++trend.rises;
      trend.total_rise += value - *last;
      rose = true;
    } else if (value < *last) {
      ++trend.falls;
      trend.resets += is_reset(*last, value) ? 1 : 0;
      rose = false;
    } else {
      trend.high_holds += rose ? 1 : 0;
    }
    trend.steps += last ? 1 : 0;
    last = value;
  }
  return trend;
}

Gains Counter::advance(std::span<const Seconds> times, std::span<const double> values, std::size_t count) {
  Gains gains;
  if (last_time_) gains.times.push_back(*last_time_);
  for (std::size_t row = 0; row < count; ++row) {
    const double value = values[row];
    if (std::isnan(value)) continue;
    if (last_time_ && is_stray(value, values.subspan(row + 1))) {
      ++strays_;
      continue;
    }
    if (last_time_) {
      const bool reset = is_reset(last_value_, value);
      resets_ += reset ? 1 : 0;
      gains.amounts.push_back(reset ? value : value - last_value_);
      if (!reset) largest_gain_ = std::max(largest_gain_, value - last_value_);
    }
    if (!first_) first_ = {times[row], value};
    gains.times.push_back(times[row]);
    last_time_ = times[row];
    last_value_ = value;
  }
  return gains;
}

bool Counter::is_stray(double value, std::span<const double> following) const {
  if (last_value_ <= 0) return false;
  double top_of_dip = value;
  for (const double next : following.first(std::min(following.size(), kLongestDip))) {
    if (std::isnan(next)) continue;
    // Further off the course than the counter could move by itself.
    const double margin = 3 * std::max(largest_gain_, next - last_value_);
    if (value >= last_value_) return next >= last_value_ && value - next > margin;
    if (next >= last_value_) return last_value_ - top_of_dip > margin;
    top_of_dip = std::max(top_of_dip, next);
  }
  return false;
}

}  // namespace wattsplit::inline data
