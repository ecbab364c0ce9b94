#pragma once

#include "home/breakdown/breakdown.h"
#include "report/chart.h"

namespace wattsplit::home {

/// The loads, piled up, over time.
struct BreakdownFigures {
  explicit BreakdownFigures(const Breakdown& breakdown);

  std::optional<report::Figure> months;  ///< If the record touches more than one.
  report::Figure typical_day;
  /// All of the record, and its last days at the meter's own step if the whole had to be averaged.
  std::vector<report::Figure> record;
};

}  // namespace wattsplit::home
