#pragma once

// Applying the network of large loads to a record.

#include "models/household/large_loads_network.h"

namespace wattsplit::household {

/// What a network says of one load over a whole record, before calibration.
struct Evidence {
  double logit = 0;      ///< That the home has it.
  double kwh = 0;        ///< If it does.
  double doubt_kwh = 0;  ///< The absolute errors to be expected at each step, summed.
};

struct LargeLoadsEstimate {
  /// [the record's quarter hours, LargeLoadsNetwork::kSeries], supposing that the home has each load.
  StepMatrix watts;
  std::array<double, kLargeLoads.size()> logits{};
  /// The expected absolute error as a share of the estimate.
  std::array<double, kLargeLoads.size()> doubts{};
};

/// A record of several years is taken a year at a time, since homes change.
LargeLoadsEstimate estimate_large_loads(const LargeLoadsNetwork& network, const DayRecord& record,
                                        const Hardware& hardware);

}  // namespace wattsplit::household
