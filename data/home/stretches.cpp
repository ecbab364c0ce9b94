#include "data/home/stretches.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace wattsplit::inline data {
namespace {

/// A logger that has lost its meter may repeat the last value. A home in which something is on always has something
/// else that switches, if only a fridge. But an empty house may be steady, and a coarse meter may not show the fridge.
bool could_be_frozen(const Plateau& plateau, const History& history) {
  constexpr double kFridgeWatts = 50;
  const double at_rest = 2 * history.quiet_watts() + 100;
  return history.levels().least_change <= kFridgeWatts && std::abs(plateau.watts) > at_rest;
}

bool is_frozen(const Plateau& plateau, const History& history) {
  // An inverter that is held to a limit exports the same for hours.
  const bool is_long = plateau.readings >= 2 * kSteadyRun && (plateau.watts > 0 || plateau.covered >= kShortestOutage);
  const bool is_filled = std::ranges::any_of(history.filled(), [&](const Pace& pace) {
    return plateau.start >= pace.start && plateau.start < pace.end && plateau.length() <= 4 * pace.interval;
  });
  return is_long && could_be_frozen(plateau, history) && !is_filled;
}

/// A stretch in which none of a sum's meters changes.
struct Standstill : Stretch {
  bool all_zero = true;
  std::optional<float> frozen_at;
};

std::vector<Standstill> standstills_of(const MeterSum& sum) {
  std::vector<Standstill> all{{{std::numeric_limits<Seconds>::min(), std::numeric_limits<Seconds>::max()}}};
  for (const MeterSum::Addend& addend : sum.addends) {
    const History& history = addend.meter->history();
    auto plateau = history.long_plateaus().begin();
    const std::vector<Standstill> so_far = std::exchange(all, {});
    for (auto still = so_far.begin(); still != so_far.end() && plateau != history.long_plateaus().end();) {
      const Stretch both{std::max(still->start, plateau->start), std::min(still->end, plateau->end)};
      if (both.length() >= History::kLongPlateau) {
        // Zeros on either side of a gap are no outage unless they are many themselves.
        all.push_back({both, still->all_zero && plateau->watts == 0 && plateau->covered >= kShortestOutage,
                       is_frozen(*plateau, history) ? plateau->watts : still->frozen_at});
      }
      still->end < plateau->end ? void(++still) : void(++plateau);
    }
  }
  return all;
}

/// Home Assistant, for one, keeps ten days in full and only hourly means of the rest.
Unsound coarse_stretches(const MeterSum& sum, Seconds too_coarse) {
  std::vector<Pace> paces;
  for (const MeterSum::Addend& addend : sum.addends) {
    for (const auto* list : {&addend.meter->history().paces(), &addend.meter->history().filled()}) {
      std::ranges::copy_if(*list, std::back_inserter(paces),
                           [&](const Pace& pace) { return too_coarse > 0 && pace.interval >= too_coarse; });
    }
  }
  if (paces.empty()) return {};
  std::ranges::sort(paces, {}, &Pace::start);
  Unsound coarse{"coarse", fmt::format("{} has a new value only every {} for a while, which is too coarse for the step",
                                       sum.place(), format_duration(paces[0].interval))};
  for (const Pace& pace : paces) coarse.add(pace);
  return coarse;
}

}  // namespace

std::vector<Unsound> unsound_stretches(const MeterSum& mains, Seconds too_coarse) {
  Unsound dead{"dead", mains.place() + " reads 0 for a day or more, as when a logger is down"}, frozen{"frozen"};
  for (const Standstill& still : standstills_of(mains)) {
    if (still.all_zero && still.length() >= kShortestOutage) dead.add(still);
    if (!still.frozen_at) continue;
    if (frozen.stretches.empty()) {
      frozen.finding =
          fmt::format("{} is stuck at one value for hours, such as {:g} W, as when a logger repeats its last reading",
                      mains.place(), *still.frozen_at);
    }
    frozen.add(still);
  }
  return {dead, frozen, coarse_stretches(mains, too_coarse)};
}

std::optional<Seconds> undecided_from(const MeterSum& mains) {
  std::optional<Seconds> filled_from;
  Seconds still_from = std::numeric_limits<Seconds>::min();
  bool is_still = true, all_zero = true, may_freeze = false;
  for (const MeterSum::Addend& addend : mains.addends) {
    const History& history = addend.meter->history();
    const Plateau& last = history.last_plateau();
    // A shorter one has not been given out yet, since a stream waits for so many readings anyway.
    is_still &= last.readings > kSteadyRun;
    all_zero &= last.watts == 0;
    may_freeze |= could_be_frozen(last, history) || last.length() <= kHour;
    still_from = std::max(still_from, last.start);
    if (!filled_from) filled_from = history.perhaps_filled_from();
  }
  if (!is_still || !(all_zero || may_freeze)) return filled_from;
  return std::min(still_from, filled_from.value_or(still_from));
}

}  // namespace wattsplit::inline data
