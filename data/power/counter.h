#pragma once

// Running totals of energy, as a meter's dial shows them.

#include <optional>
#include <span>
#include <vector>

#include "data/time/time.h"

namespace wattsplit::inline data {

/// A counter that stays down for more rows than this has not merely strayed.
inline constexpr std::size_t kLongestDip = 64;

/// How a column's values move from one reading to the next.
struct Trend {
  std::size_t rises = 0;
  std::size_t falls = 0;
  std::size_t resets = 0;      ///< Falls to less than half.
  std::size_t high_holds = 0;  ///< No change, where the last change was a rise.
  std::size_t steps = 0;
  double first = 0;
  double total_rise = 0;

  bool nearly_always_rises() const;
  bool climbs_like_stairs() const;
  /// The values look like a counter's, in any of these ways.
  bool climbs() const;
  /// They climb from a start that is far above what they gain in a step, as power hardly ever does.
  bool climbs_from_far_up() const;
};

Trend trend_of(std::span<const double> values);

/// What a counter gained between its readings: amounts[i] from times[i] to times[i + 1].
struct Gains {
  std::vector<Seconds> times;
  std::vector<double> amounts;
};

/// Follows a counter from batch to batch.
///
/// A reading that leaves the counter's course and comes straight back, such as a 0 while a device restarts, is skipped.
/// Any other fall to less than half is a reset, and the new reading was counted from 0. A smaller fall is a net meter
/// that runs backwards.
class Counter {
 public:
  /// Takes the first `count` rows; the rest are a look ahead.
  Gains advance(std::span<const Seconds> times, std::span<const double> values, std::size_t count);

  /// The first and the latest reading that were followed.
  struct Reading {
    Seconds time = 0;
    double value = 0;
  };
  const std::optional<Reading>& first() const { return first_; }
  std::optional<Reading> last() const {
    return last_time_ ? std::optional(Reading{*last_time_, last_value_}) : std::nullopt;
  }

  std::size_t resets() const { return resets_; }
  std::size_t strays() const { return strays_; }

 private:
  bool is_stray(double value, std::span<const double> following) const;

  std::optional<Reading> first_;
  std::optional<Seconds> last_time_;
  double last_value_ = 0;
  double largest_gain_ = 0;
  std::size_t resets_ = 0;
  std::size_t strays_ = 0;
};

}  // namespace wattsplit::inline data
