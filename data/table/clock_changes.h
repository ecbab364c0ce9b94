#pragma once

// When the clocks go back, each local time of one hour happens twice. Only the order of the rows tells which is meant.

#include <cstddef>
#include <span>

#include "data/time/time.h"

namespace wattsplit::inline data {

/// A row with a local time that happened twice.
struct RepeatedTime {
  std::size_t row;
  Seconds later;  ///< The second instant that showed it.
};

/// `times` holds the earlier instant for all those rows; this moves the ones from the second pass to the later.
/// Returns false if the rows are in no order, so that the two passes may have been mixed up.
bool settle_repeated_times(std::span<Seconds> times, std::span<RepeatedTime> repeated);

}  // namespace wattsplit::inline data
