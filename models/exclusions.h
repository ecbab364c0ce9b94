#pragma once

// A spec excludes days whose readings are faulty. FSR's windows reach back a year, so those days would change later
// predictions. A model therefore remembers each by its date and mean power: `predict` leaves out the same faulty
// readings again, while another home's readings on that date are kept.

#include "data/home/home_spec.h"

namespace wattsplit::inline models {

struct ExcludedDay {
  Day day;
  double watts;  ///< The mean of the mains readings that were blanked.
};

/// Loads a home, and returns in `excluded` the days that its `exclude` took readings from.
Frame load_excluding(const HomeSpec& spec, std::vector<ExcludedDay>& excluded);

/// Blanks the power on those of `known` whose readings are in this frame too, and returns how many they are.
int exclude_again(const HomeSpec& spec, Frame& frame, const std::vector<ExcludedDay>& known);

}  // namespace wattsplit::inline models
