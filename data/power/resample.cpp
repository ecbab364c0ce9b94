#include "data/power/resample.h"

#include <algorithm>

namespace wattsplit {
namespace {

// A logger without a fixed beat, such as one that writes on change, may stay silent for this many usual intervals.
constexpr Seconds kLongestSilence = 10;
// So many equal distances in a row are not gaps: the meter had another interval at the time.
constexpr std::size_t kSteadyRun = 12;

bool has_fixed_beat(std::span<const Seconds> times, Seconds interval) {
  std::size_t off_beat = 0;
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (times[i] - times[i - 1] == interval) continue;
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
  // Nearly always, most distances are the same.
  const Seconds middle = distances[distances.size() / 2];
  if (2 * std::ranges::count(distances, middle) > std::ssize(distances)) return middle;
  const auto median = distances.begin() + (std::ssize(distances) - 1) / 2;
  std::ranges::nth_element(distances, median);
  return *median;
}

Beat beat_of(std::span<const Seconds> times) {
  const Seconds interval = usual_interval(times);
  return {interval, has_fixed_beat(times, interval)};
}

Seconds longest_distance(Beat beat, std::optional<Seconds> max_gap, bool is_energy_per_interval) {
  const Seconds one_beat = beat.interval * 3 / 2;
  if (max_gap) return is_energy_per_interval && beat.fixed ? std::min(*max_gap, one_beat) : *max_gap;
  return is_energy_per_interval || beat.fixed ? one_beat : beat.interval * kLongestSilence;
}

std::vector<Seconds> reading_durations(std::span<const Seconds> times, Seconds interval, Seconds longest) {
  const auto distance_after = [&](std::size_t i) { return times[i + 1] - times[i]; };
  std::vector<Seconds> durations(times.size());
  Seconds current = interval;  // The meter's interval, as last seen.
  for (std::size_t first = 0, end = 0; first + 1 < times.size(); first = end) {
    const Seconds distance = distance_after(first);
    while (end + 1 < times.size() && distance_after(end) == distance) ++end;
    const bool steady = end - first >= kSteadyRun && distance <= kDay;
    if (steady || distance == interval) current = distance;
    std::fill(&durations[first], &durations[end],
              steady || distance <= longest ? distance : std::min(distance, current));
  }
  if (!durations.empty()) durations.back() = current;
  return durations;
}

}  // namespace wattsplit
