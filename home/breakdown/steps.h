#pragma once

// From a meter's own steps to others.

#include "models/household/day_record.h"

namespace wattsplit::home {

/// Throws InputError, with the reason, if the mains has no reading.
void require_readings(const Frame& frame);

/// The means over steps of another length, where readings cover at least `share` of one.
Column means_over(const Column& column, const Grid& grid, Seconds step, double share);

/// The days of the frame on which `watts`, one of its columns, has a reading. A gap is filled with what is usual at
/// that time of day, unless it is short.
household::DayRecord day_record_of(const Frame& frame, const Column& watts);

}  // namespace wattsplit::home
