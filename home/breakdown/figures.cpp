#include "home/breakdown/figures.h"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "home/breakdown/wording.h"
#include "support/statistics.h"

namespace wattsplit::home {
namespace {

using report::Chart;
using report::Series;

/// Each column's mean power in each of some bins of time.
class Bins {
 public:
  Bins(std::size_t bins, std::size_t columns) : columns_(columns), sums_(bins * columns), counts_(bins) {}

  void add(std::size_t bin, const float* watts) {
    if (std::isnan(watts[0])) return;
    ++counts_[bin];
    for (std::size_t column = 0; column < columns_; ++column) sums_[bin * columns_ + column] += watts[column];
  }

  std::size_t size() const { return counts_.size(); }

  /// Times `factor`, and rounded to `precision`, which keeps the page small.
  Column means(std::size_t column, double factor, double precision) const {
    Column values(size());
    for (std::size_t bin = 0; bin < size(); ++bin)
      values[bin] = counts_[bin] > 0
                        ? static_cast<float>(precision * std::round(factor * sums_[bin * columns_ + column] /
                                                                    counts_[bin] / precision))
                        : kMissing;
    return values;
  }

 private:
  std::size_t columns_;
  std::vector<double> sums_;
  std::vector<int> counts_;
};

/// The loads piled up on the always-on one, with `other` on top; and below them what the panels made.
std::vector<Chart> panels_of(const Breakdown& breakdown, const Bins& bins, const Chart& axes, double factor = 1,
                             double precision = 1) {
  std::vector<std::size_t> order = loads_by_size(breakdown);
  std::ranges::stable_partition(order, [&](std::size_t n) { return breakdown.loads[n].part == kAlwaysOn; });
  std::vector<Chart> panels{axes};
  for (const std::size_t n : std::views::reverse(order)) {
    const LoadTotal& load = breakdown.loads[n];
    panels[0].series.push_back({label_of(load), bins.means(n, factor, precision),
                                load.part == kOther ? Series::Style::reference : Series::Style::line});
  }
  if (!breakdown.has_solar()) return panels;
  panels.push_back(axes);
  panels[0].title = "Used", panels[1].title = "Made";
  panels[1].series = {{label_of(breakdown.solar), bins.means(breakdown.loads.size(), factor, precision)}};
  return panels;
}

/// Rows of the grid from `first` on, `stride` to a point.
struct Timeline {
  std::size_t first;
  std::size_t stride;
  Bins bins;

  Timeline(const Frame& frame, std::size_t first_row, std::size_t rows_a_point, std::size_t columns)
      : first(first_row), stride(rows_a_point), bins((frame.span_end - first + stride - 1) / stride, columns) {}

  Chart axes(const Grid& grid) const {
    Chart chart{.axis = Chart::Axis::time,
                .y_label = "Power (W)",
                .utc_offset = static_cast<int>(grid.utc_offset),
                .stacked = true};
    for (std::size_t n = 0; n < bins.size(); ++n) chart.x.push_back(static_cast<double>(grid.time(first + n * stride)));
    return chart;
  }
};

/// The least that keeps the record within the page's room, and divides a day.
std::size_t stride_for(const Frame& frame) {
  constexpr std::size_t kMostPoints = 36'000;
  std::size_t stride = (frame.span_end - frame.span_begin + kMostPoints - 1) / kMostPoints;
  while (frame.grid.steps_per_day() % stride != 0) ++stride;
  return stride;
}

int month_number(Day day) { return 12 * date_of(day).year + date_of(day).month - 1; }

}  // namespace

BreakdownFigures::BreakdownFigures(const Breakdown& breakdown) {
  constexpr std::size_t kLatestRows = 7 * 1440;
  const Frame& frame = breakdown.splitter().frame();
  const Grid& grid = frame.grid;
  const std::size_t columns = breakdown.loads.size() + 1, stride = stride_for(frame);
  const int first_month = month_number(grid.day(frame.span_begin));
  const Seconds slot = std::max(grid.step, 30 * kMinute);
  Bins by_month(month_number(grid.day(frame.span_end - 1)) - first_month + 1, columns), by_clock(kDay / slot, columns);
  std::vector<Timeline> timelines{{frame, frame.span_begin / stride * stride, stride, columns}};
  if (stride > 1) timelines.emplace_back(frame, frame.span_end - kLatestRows, 1, columns);
  breakdown.for_each_day([&](const Prediction& day) {
    const int month = month_number(grid.day(day.rows.begin)) - first_month;
    const Seconds offset = frame.zone.offset_at(grid.time(day.rows.begin) + kDay / 2);
    for (auto row = static_cast<std::size_t>(day.rows.begin); std::cmp_less(row, day.rows.end); ++row) {
      const float* watts = &day.watts.values[(row - day.rows.begin) * columns];
      by_month.add(month, watts);
      by_clock.add(floor_mod(grid.time(row) + offset, kDay) / slot, watts);
      for (Timeline& timeline : timelines) {
        if (row >= timeline.first) timeline.bins.add((row - timeline.first) / timeline.stride, watts);
      }
    }
  });

  if (by_month.size() > 1) {
    Chart axes{.axis = Chart::Axis::category, .y_label = "Energy (kWh a day)", .stacked = true};
    for (int month = first_month; axes.categories.size() < by_month.size(); ++month)
      axes.categories.push_back(fmt::format("{}-{:02}", month / 12, month % 12 + 1));
    months = {"months", "Month by month",
              "The mean day of each month, so that short months and gaps do not look like savings.",
              panels_of(breakdown, by_month, axes, 24.0 / 1000, 0.01), 2};
  }
  Chart clock{.x_label = "Hour of the clock in " + frame.zone.name(), .y_label = "Mean power (W)", .stacked = true};
  for (Seconds time = 0; clock.x.size() < by_clock.size(); time += slot)
    clock.x.push_back(static_cast<double>(time) / kHour);
  typical_day = {"typical_day", "A typical day", "The mean over all days.", panels_of(breakdown, by_clock, clock), 2};
  for (const Timeline& timeline : timelines) {
    const bool is_whole = record.empty();
    record.push_back({is_whole ? "record" : "latest", is_whole ? "The whole record" : "The latest readings",
                      fmt::format("Each point is the mean over {}. Drag across the chart to zoom in on any stretch.",
                                  format_duration(grid.step * static_cast<Seconds>(timeline.stride))),
                      panels_of(breakdown, timeline.bins, timeline.axes(grid))});
  }
}

}  // namespace wattsplit::home
