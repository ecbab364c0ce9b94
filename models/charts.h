#pragma once

// Empty charts over a home's grid, and series to put in them.

#include <span>

#include "data/frame.h"
#include "models/model.h"
#include "report/chart.h"

namespace wattsplit::inline models {

/// A point for each of the rows, in the home's standard time.
report::Chart chart_by_step(std::string title, std::string y_label, const Grid& grid, const Rows& rows);
/// A point for each day that they touch.
report::Chart chart_by_day(std::string title, std::string y_label, const Grid& grid, const Rows& rows);

/// The sum of `value(row)` over each of those days, without its NaNs. A day that has only those is NaN.
std::vector<float> sums_by_day(const Grid& grid, const Rows& rows, const std::function<double(int64_t)>& value);

inline std::vector<float> slice(std::span<const float> column, const Rows& rows) {
  return {column.begin() + rows.begin, column.begin() + rows.end};
}

/// Of the stretches of `days` whole days within `rows` that have the most readings, the nearest to the row `near`.
/// All of `rows`, if they hold none.
Rows fullest_days(const Grid& grid, const Column& readings, const Rows& rows, int64_t days, int64_t near);

/// "2014-02-23 to 2014-03-30", or one date.
std::string dates_of(const Grid& grid, const Rows& rows);

/// NaN for anything but a number, such as the null of an undefined metric.
float number_or_missing(const Json& value);

}  // namespace wattsplit::inline models
