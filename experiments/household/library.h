#pragma once

// The real records that made-up homes are put together from.

#include <filesystem>
#include <optional>

#include "data/frame.h"
#include "models/household/loads.h"
#include "support/json_fwd.h"

namespace wattsplit::household {

/// One home or one plug. All columns are on the grid, and those that it lacks are empty.
struct RealRecord {
  std::string file;
  Grid grid;
  Seconds meter_step = 0;  ///< The grid's, or longer if each reading is repeated.
  double latitude = 0;
  double weight = 1;  ///< How often it is drawn, beside the others.
  Column background;  ///< What the home used, less the metered loads.
  Column other;       ///< A plug whose machine has no name in a breakdown.
  std::array<Column, kLoads> loads;
  std::array<bool, kLoads> unknown{};  ///< It has no meter, and may be hiding in the background.
  Column celsius;
};

/// Reads the `records` of a spec onto grids of `step`, but for files whose path has a match of `leave_out`.
std::vector<RealRecord> read_library(const Json& records, const std::filesystem::path& data_dir, Seconds step,
                                     const std::optional<std::string>& leave_out);

/// The days of the grid, counted from 0, on which the column has at most the share `gaps` missing.
std::vector<std::size_t> whole_days(const Column& column, const Grid& grid, double gaps);

/// Appends one day of the column, times `gain`. A gap holds the reading before it.
void append_day(Column& out, const Column& column, const Grid& grid, std::size_t day, float gain = 1);

}  // namespace wattsplit::household
