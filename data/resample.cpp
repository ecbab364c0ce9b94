#include "data/resample.h"

#include <algorithm>
#include <cstdlib>

namespace wattsplit {
namespace {

// A logger without a fixed beat, such as one that writes on change, may stay silent for this many usual intervals.
constexpr Seconds kLongestSilence = 10;
// So many equal distances in a row are not gaps: the meter had another interval at the time.
constexpr std::size_t kSteadyRun = 12;

/// True if nine distances in ten are whole multiples of the interval, give or take a tenth of it.
bool has_fixed_beat(std::span<const Seconds> times, Seconds interval) {
  std::size_t off_beat = 0;
  for (std::size_t i = 1; i < times.size(); ++i) {
    const Seconds late = (times[i] - times[i - 1]) % interval;
    off_beat += 10 * std::min(late, interval - late) > interval ? 1 : 0;
  }
  return 10 * off_beat <= times.size();
}

}  // namespace

Seconds usual_interval(std::span<const Seconds> times) {
  if (times.size() < 2) return 0;
  std::vector<Seconds> distances(times.size() - 1);
  std::ranges::transform(times.subspan(1), times, distances.begin(), std::minus());
  const auto median = distances.begin() + (std::ssize(distances) - 1) / 2;
  std::ranges::nth_element(distances, median);
  return *median;
}

std::vector<std::int32_t> reading_durations(std::span<const Seconds> times, Seconds interval, bool is_energy) {
  const Seconds longest = is_energy || has_fixed_beat(times, interval) ? interval * 3 / 2 : interval * kLongestSilence;
  const auto distance_after = [&](std::size_t i) { return times[i + 1] - times[i]; };
  std::vector<std::int32_t> durations(times.size());
  Seconds current = interval;  // The meter's interval, as last seen.
  for (std::size_t first = 0, end = 0; first + 1 < times.size(); first = end) {
    const Seconds distance = distance_after(first);
    while (end + 1 < times.size() && distance_after(end) == distance) ++end;
    const bool steady = end - first >= kSteadyRun && distance <= kDay;
    if (steady || distance == interval) current = distance;
    std::fill(&durations[first], &durations[end],
              steady || distance <= longest ? distance : std::min(distance, current));
  }
  if (!durations.empty()) durations.back() = static_cast<std::int32_t>(current);
  return durations;
}

Column PowerAverager::means() const {
  Column watts(joules_.size());
  for (std::size_t row = 0; row < watts.size(); ++row) {
    watts[row] = 2 * covered_[row] >= grid_.step ? static_cast<float>(joules_[row] / covered_[row]) : kMissing;
  }
  return watts;
}

}  // namespace wattsplit
