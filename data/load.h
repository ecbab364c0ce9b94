#pragma once

#include "data/frame.h"
#include "data/source.h"

namespace wattsplit {

/// Reads a home's files and puts every column on one grid. The home needs at least one power column.
/// Throws InputError on bad input.
Frame load_home(const Home& home);

/// The step that suits a meter: its interval, or the next longer one that divides a day.
Seconds step_for_interval(Seconds interval);

}  // namespace wattsplit
