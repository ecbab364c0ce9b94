#include "home/breakdown/steps.h"

#include <cmath>

#include "support/error.h"
#include "support/statistics.h"

namespace wattsplit::home {
namespace {

using household::kQuarter;
using household::kQuartersPerDay;

void fill_gaps(Column& watts) {
  constexpr std::size_t kLongestHeld = 4;
  if (std::ranges::none_of(watts, [](float value) { return std::isnan(value); })) return;
  const float overall = quantile(watts, 0.5);
  std::array<float, kQuartersPerDay> usual{};
  for (std::size_t quarter = 0; quarter < usual.size(); ++quarter) {
    Column days;
    for (std::size_t n = quarter; n < watts.size(); n += usual.size()) days.push_back(watts[n]);
    const float median = quantile(days, 0.5);
    usual[quarter] = std::isnan(median) ? overall : median;
  }
  for (std::size_t n = 0, missing = kLongestHeld; n < watts.size(); ++n) {
    missing = std::isnan(watts[n]) ? missing + 1 : 0;
    if (missing > 0) watts[n] = missing <= kLongestHeld ? watts[n - 1] : usual[n % usual.size()];
  }
}

}  // namespace

void require_readings(const Frame& frame) {
  if (std::isnan(mean_of(frame.column("mains"))))
    throw InputError("the mains has no sound reading. {}", frame.unsound.empty() ? "" : frame.unsound.back().note());
}

Column means_over(const Column& column, const Grid& grid, Seconds step, double share) {
  Column means(grid.days * (kDay / step));
  Seconds end_of_row = grid.step;  // From the grid's start, as is `time`.
  for (std::size_t n = 0, row = 0; n < means.size(); ++n) {
    RunningMean sum;
    for (Seconds time = static_cast<Seconds>(n) * step, end = time + step; time < end;) {
      const Seconds next = std::min(end, end_of_row);
      sum.add(column[row], static_cast<double>(next - time));
      time = next;
      if (time == end_of_row) ++row, end_of_row += grid.step;
    }
    means[n] = static_cast<float>(sum.mean(share * static_cast<double>(step)));
  }
  return means;
}

household::DayRecord day_record_of(const Frame& frame, const Column& watts) {
  const Grid& grid = frame.grid;
  const Column quarters = means_over(watts, grid, kQuarter, 0);
  const Column celsius = frame.has("temperature") ? means_over(frame.column("temperature"), grid, kQuarter, 0)
                                                  : Column(quarters.size(), kMissing);
  household::DayRecord record{
      .step = std::max(grid.step, kQuarter), .utc_offset = grid.utc_offset, .place = place_of(frame.zone)};
  for (std::size_t day = 0; day < grid.days; ++day) {
    const auto of_day = [&](const Column& column) {
      return std::span(column).subspan(day * kQuartersPerDay, kQuartersPerDay);
    };
    if (std::isnan(mean_of(of_day(quarters)))) continue;
    record.days.push_back(grid.first_day + static_cast<Day>(day));
    std::ranges::copy(of_day(quarters), std::back_inserter(record.watts));
    std::ranges::copy(of_day(celsius), std::back_inserter(record.celsius));
  }
  record.metered_days = record.days.size();
  fill_gaps(record.watts);
  return record;
}

}  // namespace wattsplit::home
