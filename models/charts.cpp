#include "models/charts.h"

#include <cmath>

#include "support/json.h"

namespace wattsplit::inline models {

report::Chart chart_by_step(std::string title, std::string y_label, const Grid& grid, const Rows& rows) {
  report::Chart chart{.title = std::move(title),
                      .axis = report::Chart::Axis::time,
                      .x_label = "Time",
                      .y_label = std::move(y_label),
                      .utc_offset = static_cast<int>(grid.utc_offset)};
  for (int64_t row = rows.begin; row < rows.end; ++row) chart.x.push_back(static_cast<double>(grid.time(row)));
  return chart;
}

report::Chart chart_by_day(std::string title, std::string y_label, const Grid& grid, const Rows& rows) {
  report::Chart chart = chart_by_step(std::move(title), std::move(y_label), grid, {});
  chart.x_label = "Day";
  for (Day day = grid.day(rows.begin); day <= grid.day(rows.end - 1); ++day)
    chart.x.push_back(static_cast<double>(grid.time(grid.first_row_of(day))));
  return chart;
}

std::vector<float> sums_by_day(const Grid& grid, const Rows& rows, const std::function<double(int64_t)>& value) {
  const Day first = grid.day(rows.begin);
  std::vector<double> sums(grid.day(rows.end - 1) - first + 1, NAN);
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    double& sum = sums[grid.day(row) - first];
    if (const double term = value(row); !std::isnan(term)) sum = std::isnan(sum) ? term : sum + term;
  }
  return {sums.begin(), sums.end()};
}

Rows fullest_days(const Grid& grid, const Column& readings, const Rows& rows, int64_t days, int64_t near) {
  const auto per_day = static_cast<int64_t>(grid.steps_per_day()), length = days * per_day;
  Rows best = rows;
  std::pair<int64_t, int64_t> least{length + 1, 0};  // Gaps, and then distance.
  for (int64_t begin = (rows.begin + per_day - 1) / per_day * per_day; begin + length <= rows.end; begin += per_day) {
    const auto stretch = std::span(readings).subspan(begin, length);
    const std::pair<int64_t, int64_t> cost{std::ranges::count_if(stretch, [](float x) { return std::isnan(x); }),
                                           std::abs(begin + length / 2 - near)};
    if (cost < least) least = cost, best = {begin, begin + length};
  }
  return best;
}

std::string dates_of(const Grid& grid, const Rows& rows) {
  const Day first = grid.day(rows.begin), last = grid.day(rows.end - 1);
  return first == last ? format_date(first) : format_date(first) + " to " + format_date(last);
}

float number_or_missing(const Json& value) { return value.is_number() ? value.get<float>() : kMissing; }

}  // namespace wattsplit::inline models
