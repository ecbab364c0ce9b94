#include "data/power/counter.h"

#include <algorithm>
#include <cmath>

namespace wattsplit::inline data {
namespace {

bool is_reset(double from, double to) { return to >= 0 && to < from / 2; }

}  // namespace

bool Trend::climbs() const {
  const bool stairs = 5 * resets >= 4 * falls && 2 * rises >= 3 * falls + 10 && 4 * high_holds > steps;
  return (rises >= 10 && rises >= 10 * falls) || stairs || climbs_from_far_up();
}

bool Trend::climbs_from_far_up() const {
  // The fewer the rises, the further up they must start.
  const double steps_up = rises >= 10 ? 50 : 2000;
  return rises > 0 && rises >= 10 * falls && first * static_cast<double>(rises) > steps_up * total_rise;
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
