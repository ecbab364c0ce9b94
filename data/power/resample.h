#pragma once

// How long each of a meter's readings lasts.

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "data/time/time.h"

namespace wattsplit::inline data {

/// So many equal distances in a row are not gaps: the meter had another interval at the time.
inline constexpr std::size_t kSteadyRun = 12;

/// The median distance between rising times; 0 if there are fewer than two.
Seconds usual_interval(std::span<const Seconds> times);

/// True if `interval` is no longer than `step`, but for a logger's clock that runs up to 2% slow.
constexpr bool is_no_longer(Seconds interval, Seconds step) { return 49 * interval <= 50 * step; }

/// The rhythm of a meter's readings.
struct Beat {
  Seconds interval = 0;   ///< The usual one.
  bool fixed = true;      ///< Nine distances in ten are whole multiples of the interval, give or take a tenth of it.
  bool sporadic = false;  ///< A third of the distances are not the usual one, as when a meter reports only changes.
  Seconds quickest = 0;   ///< Of a sporadic meter, the distance that a tenth are within. Otherwise the interval.
};

Beat beat_of(std::span<const Seconds> times);

/// The interval that most rows have, where each batch has its own.
class IntervalVote {
 public:
  void add(Seconds interval, std::size_t rows) { rows_[interval] += rows; }
  /// 0 if there was no vote.
  Seconds winner() const;

 private:
  std::map<Seconds, std::size_t> rows_;
};

/// The longest distance between readings that is not a gap. Energy per interval never reaches across a row that is
/// missing from a fixed beat, whatever `max_gap` says, as that would thin it out.
Seconds longest_distance(Beat beat, std::optional<Seconds> max_gap, bool is_energy_per_interval = false);

/// Readings of one duration, end to end.
struct Run {
  Seconds start = 0;
  Seconds duration = 0;
  std::int64_t count = 0;

  Seconds end() const { return start + count * duration; }
};

/// The first `count` readings, in turn. Each lasts until the next one or, if a gap comes first, for the meter's
/// interval.
std::vector<Run> runs_of(std::span<const Seconds> times, std::size_t count, Seconds interval, Seconds longest);

/// The beat and the runs of some times, worked out once for all the columns that share them.
class Timing {
 public:
  /// A single reading shows no interval, and lasts for `lone_duration`.
  Timing(std::span<const Seconds> times, std::size_t count, Seconds lone_duration)
      : times_(times), count_(count), lone_duration_(lone_duration), beat_(beat_of(times)) {}

  std::span<const Seconds> times() const { return times_; }
  std::size_t count() const { return count_; }
  /// 0 if there is a single reading.
  Seconds interval() const { return beat_.interval; }
  Seconds quickest() const { return beat_.quickest; }
  Seconds duration() const { return beat_.interval > 0 ? beat_.interval : lone_duration_; }

  const std::vector<Run>& runs(std::optional<Seconds> max_gap, bool is_energy_per_interval = false);

 private:
  std::span<const Seconds> times_;
  std::size_t count_;
  Seconds lone_duration_;
  Beat beat_;
  std::map<Seconds, std::vector<Run>> runs_;  ///< By the longest distance.
};

}  // namespace wattsplit::inline data
