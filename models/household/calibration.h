#pragma once

// From what a network says to a chance and an interval that hold in homes which it has not seen. tools/household.py
// fits the numbers, and docs/household-model.md has the method.

#include "models/household/large_loads.h"
#include "support/json_fwd.h"

namespace wattsplit::household {

struct Calibration {
  bool reported = true;  ///< False of a load that did no better than zero in unseen homes.
  /// The logit of the chance is these times 1, the evidence's logit, and the logarithm of its kWh a day plus 0.01.
  std::array<double, 3> presence{0, 1, 0};
  /// The truth was below the estimate plus this many spreads in a tenth of the homes, and in nine tenths.
  std::array<double, 2> interval{-1, 1};

  double chance(const Evidence& evidence, double days) const;
  /// The scale of the error in the energy.
  static double spread_kwh(const Evidence& evidence) { return evidence.doubt_kwh + 0.1 * evidence.kwh; }
};

/// From an object with an entry for each load.
std::array<Calibration, kLoads> parse_calibrations(const Json& json);

}  // namespace wattsplit::household
