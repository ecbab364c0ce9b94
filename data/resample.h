#pragma once

// From a meter's own readings to mean power on a grid.

#include <span>
#include <vector>

#include "data/frame.h"

namespace wattsplit {

/// The median distance between rising times; 0 if there are fewer than two.
Seconds usual_interval(std::span<const Seconds> times);

/// How long each reading lasts: until the next one or, if a gap comes first, for the meter's interval.
/// `interval` is the usual one. A reading of energy never reaches across a gap, as that would thin it out.
std::vector<std::int32_t> reading_durations(std::span<const Seconds> times, Seconds interval, bool is_energy);

/// Averages power over a grid's steps, weighted by time, so that energy is conserved.
class PowerAverager {
 public:
  explicit PowerAverager(const Grid& grid) : grid_(grid), joules_(grid.rows()), covered_(grid.rows()) {}

  void add(Seconds start, Seconds duration, double watts) {
    grid_.for_each_overlap(start, start + duration, [&](std::size_t row, Seconds seconds) {
      joules_[row] += watts * static_cast<double>(seconds);
      covered_[row] += static_cast<std::int32_t>(seconds);
    });
  }

  /// Each step's mean over the time that readings cover. Missing if that is less than half of the step.
  Column means() const;

 private:
  Grid grid_;
  std::vector<double> joules_;
  std::vector<std::int32_t> covered_;  ///< Seconds.
};

}  // namespace wattsplit
