#include "data/home/intervals.h"

#include <algorithm>

#include "data/frame.h"
#include "data/power/resample.h"

namespace wattsplit::inline data {

std::vector<Seconds> starts_of_intervals(std::span<const Seconds> ends, std::optional<Seconds> previous) {
  std::vector<Seconds> starts(ends.size());
  Seconds length = 0;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const std::optional<Seconds> before = i > 0 ? ends[i - 1] : previous;
    if (!before || ends[i] - *before != length) {
      const std::size_t first = i - std::min(i, kSteadyRun / 2);
      const Seconds usual = usual_interval(ends.subspan(first, std::min(kSteadyRun + 1, ends.size() - first)));
      const bool follows_on = before && 2 * (ends[i] - *before) <= 3 * std::max(usual, length);
      length = follows_on ? ends[i] - *before : usual;
    }
    starts[i] = ends[i] - length;
  }
  return starts;
}

void move_statistics_to_their_ends(std::vector<Seconds>& times, std::vector<double>& values) {
  std::size_t hourly = 0;
  while (hourly < times.size() && floor_mod(times[hourly], kHour) == 0) ++hourly;
  if (hourly < 2) return;
  for (std::size_t row = 0; row < hourly; ++row) times[row] += kHour;
  // The last hour may reach past the first of the exact readings, which then say it better.
  if (hourly == times.size() || times[hourly - 1] < times[hourly]) return;
  times[hourly - 1] = times[hourly] - 1;
  values[hourly - 1] = kMissing;
}

}  // namespace wattsplit::inline data
