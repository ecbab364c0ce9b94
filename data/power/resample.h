#pragma once

// How long each of a meter's readings lasts.

#include <optional>
#include <span>
#include <vector>

#include "data/time.h"

namespace wattsplit {

/// The median distance between rising times; 0 if there are fewer than two.
Seconds usual_interval(std::span<const Seconds> times);

/// The rhythm of a meter's readings.
struct Beat {
  Seconds interval = 0;  ///< The usual one.
  bool fixed = true;     ///< Nine distances in ten are whole multiples of the interval, give or take a tenth of it.
};

Beat beat_of(std::span<const Seconds> times);

/// The longest distance between readings that is not a gap. Energy per interval never reaches across a row that is
/// missing from a fixed beat, whatever `max_gap` says, as that would thin it out.
Seconds longest_distance(Beat beat, std::optional<Seconds> max_gap, bool is_energy_per_interval = false);

/// How long each reading lasts: until the next one or, if a gap comes first, for the meter's interval.
std::vector<Seconds> reading_durations(std::span<const Seconds> times, Seconds interval, Seconds longest);

}  // namespace wattsplit
