#pragma once

// A meter's record as the network of large loads takes it, and the channels that it sees.

#include <optional>

#include "data/frame.h"
#include "data/time/place.h"
#include "models/model.h"

namespace wattsplit::household {

inline constexpr Seconds kQuarter = 15 * kMinute;
inline constexpr int kQuartersPerDay = kDay / kQuarter;

/// Whole days in standard time, by the quarter hour. Days without readings are left out.
struct DayRecord {
  std::vector<Day> days;
  Column watts;             ///< [days, 96], without gaps. A coarser meter's readings are repeated.
  Column celsius;           ///< Likewise, but NaN where it is not known.
  Seconds step = kQuarter;  ///< The meter's own, if that is longer.
  Seconds utc_offset = 0;
  std::optional<Place> place;
  std::size_t metered_days = 0;  ///< Fewer than `days` if a short record was repeated to fill them.
};

/// The level of the lowest tenth of the readings between 22:00 and 04:00, when no panel hides it.
float night_floor(const Column& watts, std::size_t steps_per_day);

/// The network's input, with a step for each half hour. Beside the readings, the clock and the weather it has what a
/// person would look up in the rest of the record: what this time of day is like on the days around, which shows any
/// timer; what panels would make under a clear sky; and the powers at which the home often rests, which show a car.
struct DayChannels {
  static constexpr int kCount = 36;
  static constexpr int kQuartersPerStep = 2;

  explicit DayChannels(const DayRecord& record);

  float unit;  ///< The watts that count as 1, in and out. It is the size of the home's swings.
  StepMatrix values;
};

}  // namespace wattsplit::household
