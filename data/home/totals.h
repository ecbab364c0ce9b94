#pragma once

#include "data/frame.h"

namespace wattsplit::inline data {

/// The energy of a home's mains over some of its rows, with what a counter gained across gaps.
struct Totals {
  double used_kwh = 0;      ///< Where the mains is above 0.
  double net_kwh = 0;       ///< That, less where it is below.
  double imported_kwh = 0;  ///< From the grid. It is what was used, unless the mains includes the home's own power.
  double exported_kwh = 0;
  double unplaced_kwh = 0;  ///< The part of `net_kwh` that no step shows.

  /// Adds the rows [begin, end).
  void add(const Frame& frame, std::size_t begin, std::size_t end);
};

/// The share of the power used in that row which came from the grid, and so costs money.
float imported_share(const Frame& frame, std::size_t row);

}  // namespace wattsplit::inline data
