#include "data/power/resample.h"

#include <algorithm>

namespace wattsplit::inline data {
namespace {

// A logger without a fixed beat, such as one that writes on change, may stay silent for this many usual intervals.
constexpr Seconds kLongestSilence = 10;

/// The distance that one in `part` is within.
Seconds quantile_of_distances(std::span<const Seconds> times, std::ptrdiff_t part) {
  std::vector<Seconds> distances(times.size() - 1);
  std::ranges::transform(times.subspan(1), times, distances.begin(), std::minus());
  const auto quantile = distances.begin() + (std::ssize(distances) - 1) / part;
  std::ranges::nth_element(distances, quantile);
  return *quantile;
}

}  // namespace

Seconds usual_interval(std::span<const Seconds> times) {
  if (times.size() < 2) return 0;
  // Nearly always, most distances are the same.
  const Seconds middle = times[times.size() / 2] - times[times.size() / 2 - 1];
  std::size_t same = 0;
  for (std::size_t i = 1; i < times.size(); ++i) same += times[i] - times[i - 1] == middle ? 1 : 0;
  return 2 * same >= times.size() ? middle : quantile_of_distances(times, 2);
}

Beat beat_of(std::span<const Seconds> times) {
  const Seconds interval = usual_interval(times);
  std::size_t off_beat = 0, unusual = 0;
  for (std::size_t i = 1; i < times.size(); ++i) {
    const Seconds distance = times[i] - times[i - 1];
    if (distance == interval) continue;
    const Seconds late = distance % interval;
    off_beat += 10 * std::min(late, interval - late) > interval ? 1 : 0;
    unusual += 10 * std::abs(distance - interval) > interval ? 1 : 0;
  }
  const bool sporadic = times.size() >= 2 * kSteadyRun && 3 * unusual > times.size();
  return {interval, 10 * off_beat <= times.size(), sporadic, sporadic ? quantile_of_distances(times, 10) : interval};
}

Seconds IntervalVote::winner() const {
  return rows_.empty() ? 0 : std::ranges::max_element(rows_, {}, [](const auto& entry) { return entry.second; })->first;
}

Seconds longest_distance(Beat beat, std::optional<Seconds> max_gap, bool is_energy_per_interval) {
  const Seconds one_beat = beat.interval * 3 / 2;
  if (max_gap) return is_energy_per_interval && beat.fixed ? std::min(*max_gap, one_beat) : *max_gap;
  return is_energy_per_interval || (beat.fixed && !beat.sporadic) ? one_beat : beat.interval * kLongestSilence;
}

std::vector<Run> runs_of(std::span<const Seconds> times, std::size_t count, Seconds interval, Seconds longest) {
  const auto distance_after = [&](std::size_t i) { return times[i + 1] - times[i]; };
  std::vector<Run> runs;
  Seconds current = interval;  // The meter's interval, as last seen.
  for (std::size_t first = 0, end = 0; first < count && first + 1 < times.size(); first = end) {
    const Seconds distance = distance_after(first);
    while (end + 1 < times.size() && distance_after(end) == distance) ++end;
    const bool steady = end - first >= kSteadyRun && distance <= kDay;
    if (steady || distance == interval) current = distance;
    if (steady || distance <= std::max(longest, current)) {
      runs.push_back({times[first], distance, static_cast<std::int64_t>(std::min(end, count) - first)});
    } else {
      for (std::size_t i = first; i < std::min(end, count); ++i) runs.push_back({times[i], current, 1});
    }
  }
  if (count > 0 && count == times.size()) runs.push_back({times.back(), current, 1});
  return runs;
}

const std::vector<Run>& Timing::runs(std::optional<Seconds> max_gap, bool is_energy_per_interval) {
  const Seconds longest = longest_distance(beat_, max_gap, is_energy_per_interval);
  std::vector<Run>& runs = runs_[longest];
  if (runs.empty()) runs = runs_of(times_, count_, duration(), longest);
  return runs;
}

}  // namespace wattsplit::inline data
