#include "data/table/clock_changes.h"

#include <algorithm>
#include <map>
#include <vector>

namespace wattsplit::inline data {
namespace {

enum class RowOrder { oldest_first, newest_first, none };

RowOrder order_of(std::span<const Seconds> times) {
  std::size_t rises = 0;
  std::size_t falls = 0;
  for (std::size_t i = 1; i < times.size(); ++i) {
    rises += times[i] > times[i - 1] ? 1 : 0;
    falls += times[i] < times[i - 1] ? 1 : 0;
  }
  // The clock change is itself a step against the order.
  return rises >= 3 * falls ? RowOrder::oldest_first : falls >= 3 * rises ? RowOrder::newest_first : RowOrder::none;
}

/// The rows of one night, oldest first, if the clock is seen to go back exactly once. Copes with gaps and uneven steps.
bool split_at_step_back(std::span<Seconds> times, std::span<const RepeatedTime> night) {
  const auto second_pass = std::ranges::is_sorted_until(night, {}, &RepeatedTime::later);
  if (second_pass == night.end() || !std::ranges::is_sorted(second_pass, night.end(), {}, &RepeatedTime::later)) {
    return false;
  }
  for (const RepeatedTime& repeated : std::span(second_pass, night.end())) times[repeated.row] = repeated.later;
  return true;
}

/// For hourly rows, and rows that were sorted by their local times: a stamp's second appearance is the later instant.
void split_by_appearance(std::span<Seconds> times, std::span<const RepeatedTime> night) {
  std::map<Seconds, std::vector<std::size_t>> appearances;
  for (const RepeatedTime& repeated : night) appearances[repeated.later].push_back(repeated.row);
  for (const auto& [later, rows] : appearances) {
    for (std::size_t i = (rows.size() + 1) / 2; i < rows.size(); ++i) times[rows[i]] = later;
  }
}

/// The instant at which the clocks go back may be written in the old time, such as 03:00 for 02:00. That stamp then
/// comes twice, and the instant itself is missing.
void mend_stamp_of_change(std::span<Seconds> times, std::span<const RepeatedTime> night, Seconds shift,
                          RowOrder order) {
  const auto [first, last] = std::minmax(night.front().row, night.back().row);
  const std::size_t begin = first - std::min<std::size_t>(first, 2);
  const std::span<Seconds> around = times.subspan(begin, std::min(last + 3, times.size()) - begin);
  const Seconds latest = std::ranges::max(night, {}, &RepeatedTime::later).later;
  for (std::size_t i = 0; i < around.size(); ++i) {
    Seconds& time = around[order == RowOrder::newest_first ? around.size() - 1 - i : i];
    if (time <= latest || time > latest + shift) continue;
    if (std::ranges::count(around, time) == 2 && std::ranges::count(around, time - shift) == 0) time -= shift;
    return;
  }
}

}  // namespace

bool settle_repeated_times(std::span<Seconds> times, std::span<RepeatedTime> repeated) {
  if (repeated.empty()) return true;
  const RowOrder order = order_of(times);
  if (order == RowOrder::newest_first) std::ranges::reverse(repeated);

  // Changes are months apart, so a rough date tells the nights apart even where one straddles midnight.
  std::map<Seconds, std::vector<RepeatedTime>> nights;
  for (const RepeatedTime& row : repeated) {
    auto night = nights.lower_bound(row.later - kDay);
    if (night == nights.end() || night->first > row.later + kDay) night = nights.try_emplace(row.later).first;
    night->second.push_back(row);
  }
  for (const auto& [when, night] : nights) {
    const Seconds shift = night[0].later - times[night[0].row];
    if (order == RowOrder::none || !split_at_step_back(times, night)) split_by_appearance(times, night);
    if (order != RowOrder::none) mend_stamp_of_change(times, night, shift, order);
  }
  return order != RowOrder::none;
}

}  // namespace wattsplit::inline data
