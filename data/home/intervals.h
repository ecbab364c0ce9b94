#pragma once

// Inside, a stamp starts its interval, and a counter's reading is of its own instant. These bring other stamps to that.

#include <optional>
#include <span>
#include <vector>

#include "data/time/time.h"

namespace wattsplit::inline data {

/// The starts of the intervals that end at these rising times. Each starts where the one before it ends or, after a
/// gap, is as long as its neighbours. `previous` is the end before the first, if there was one.
std::vector<Seconds> starts_of_intervals(std::span<const Seconds> ends, std::optional<Seconds> previous);

/// Home Assistant keeps only hourly statistics of its older readings. They are stamped at the hour's start, but hold a
/// counter's state from its end. This moves such rows, which open a file, to the instants of their states.
void move_statistics_to_their_ends(std::vector<Seconds>& times, std::vector<double>& values);

}  // namespace wattsplit::inline data
