#include "data/home/judge.h"

#include <fmt/format.h>

#include <algorithm>

#include "data/home/stretches.h"
#include "data/home/vocabulary.h"
#include "data/power/derive.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

using Sums = std::span<const MeterSum>;

/// No home averages less than this, but one that is metered in kW or kWh and read as W does.
constexpr double kLeastHomeWatts = 20;
/// A home with panels may export all day, but not all night as well.
constexpr Seconds kLongestSunshine = 20 * kHour;

/// Something that the whole of the mains shows, and for which it is refused once there is `enough` to be sure.
struct Objection {
  std::string message;
  bool enough = true;
  bool is_about_unit = false;
};

const Levels& levels_of(const MeterSum::Addend& addend) { return addend.meter->history().levels(); }

/// The sums follow each other in time, and the meters of one run side by side.
template <class Value>
Value total_of(Sums mains, Value (*of)(const Levels&)) {
  Value total = 0;
  for (const MeterSum& sum : mains) {
    Value most = 0;
    for (const MeterSum::Addend& addend : sum.addends) most = std::max(most, of(levels_of(addend)));
    total += most;
  }
  return total;
}

Seconds covered(Sums mains) {
  return total_of<Seconds>(mains, [](const Levels& levels) { return levels.covered(); });
}
Seconds not_zero(Sums mains) {
  return total_of<Seconds>(mains, [](const Levels& levels) { return levels.positive + levels.negative; });
}

/// Over the time in which it is not 0, so that neither an outage nor the sun makes a home look small.
double mean_watts(Sums mains) {
  double joules = 0;
  for (const MeterSum& sum : mains) {
    for (const MeterSum::Addend& addend : sum.addends) joules += levels_of(addend).absolute_joules;
  }
  return joules / static_cast<double>(not_zero(mains));
}

std::optional<Objection> never_changes(Sums mains, const Demands& demands) {
  for (const MeterSum& sum : mains) {
    for (std::size_t i = 0; i < sum.addends.size(); ++i) {
      const History& history = sum.addends[i].meter->history();
      const bool is_like_first =
          i < mains[0].addends.size() &&
          history.last_plateau().watts == mains[0].addends[i].meter->history().last_plateau().watts;
      if (history.levels().plateaus != 1 || !is_like_first) return std::nullopt;
    }
  }
  const bool idle = not_zero(mains) == 0;
  const std::size_t readings = total_of<std::size_t>(mains, [](const Levels& levels) { return levels.readings; });
  const bool enough = demands.extent == Extent::beginning ? covered(mains) >= 7 * kDay
                      : idle                              ? covered(mains) >= kShortestOutage
                                                          : readings >= 100 && covered(mains) >= History::kLongPlateau;
  return Objection{
      fmt::format(
          "{} never changes{}, as no home's use does; check that the meter works, or name the right column with {}",
          mains[0].place(), idle ? " from 0" : "", mains[0].source->naming("mains", "HEADER")),
      enough};
}

// Such as a counter in steps of 0.1 kWh, which stands still for minutes and then shows 6 kW.
std::optional<Objection> counts_coarsely(Sums mains, const Demands& demands) {
  if (!demands.fine_counts) return std::nullopt;
  const Seconds time = covered(mains), idle = time - not_zero(mains);
  float least = INFINITY;
  for (const MeterSum& sum : mains) {
    for (const MeterSum::Addend& addend : sum.addends) least = std::min(least, levels_of(addend).least_positive);
  }
  const double mean = mean_watts(mains) * static_cast<double>(time - idle) / static_cast<double>(time);
  if (3 * idle <= time || !(least > mean) || std::isinf(least)) return std::nullopt;
  const std::size_t changes = total_of<std::size_t>(mains, [](const Levels& levels) { return levels.plateaus; });
  const std::size_t pauses = total_of<std::size_t>(mains, [](const Levels& levels) { return levels.zero_plateaus; });
  if (4 * pauses < changes) return std::nullopt;  // The sun stops a meter for a long while, and seldom.
  return Objection{fmt::format("{} reads 0 for {}% of the time and never less than {:.0f} W otherwise, so the meter "
                               "counts too coarsely to show loads; `wattsplit profile` tells what does show",
                               mains[0].place(), 100 * idle / time, least),
                   changes >= (demands.extent == Extent::beginning ? 2 * kSteadyRun : kSteadyRun / 2)};
}

bool runs_backwards(const MeterSum::Addend& addend) {
  const Levels& levels = levels_of(addend);
  const Seconds against = addend.sign > 0 ? levels.negative : levels.positive;
  const Seconds along = addend.sign > 0 ? levels.positive : levels.negative;
  return against > 9 * along && 2 * against > levels.covered();
}

std::optional<Objection> is_negative(Sums mains, const Demands& /*demands*/) {
  const auto reversed_in = [](const MeterSum& sum) {
    if (std::ranges::all_of(sum.addends, runs_backwards)) return sum.addends.begin();
    // One clamp of three may be on the wrong way round.
    return std::ranges::find_if(sum.addends, [](const MeterSum::Addend& addend) {
      return is_phase(addend.meter->channel()) && !is_export(addend.meter->channel()) && runs_backwards(addend);
    });
  };
  if (std::ranges::any_of(mains, [&](const MeterSum& sum) { return reversed_in(sum) == sum.addends.end(); }))
    return std::nullopt;
  const MeterSum::Addend& addend = *reversed_in(mains[0]);
  return Objection{
      fmt::format("{} is below 0 nearly all the time; if the meter counts use as negative, turn it round with {}",
                  MeterSum{mains[0].source, {addend}}.place(),
                  mains[0].source->naming("mains", addend.sign > 0 ? "-HEADER" : "HEADER")),
      covered(mains) >= kLongestSunshine};
}

/// Why a mean of `watts` cannot be right, if it cannot. `least` is 0 if the file states its unit.
std::optional<std::string> implausible_mean(double watts, double least, const Demands& demands) {
  if (watts < least) return fmt::format("averages only {:.3g} if it is read as W", watts);
  const double usual = demands.usual_watts.value_or(watts), factor = demands.most_times_usual;
  if (watts < usual * factor && watts > usual / factor) return std::nullopt;
  return fmt::format("averages {:.4g} W here, but the mains had {:.4g} W where the model was trained", watts, usual);
}

std::optional<Objection> unit_is_in_doubt(Sums mains, const Demands& demands) {
  const auto objection = [&](const MeterSum& sum, std::string_view finding, bool enough) {
    return Objection{fmt::format("{} {}; {}", sum.place(), finding, sum.source->advice("unit", "W, kW, Wh or kWh")),
                     enough, true};
  };
  for (const MeterSum& sum : mains) {
    const Meter& meter = *sum.addends[0].meter;
    const Seconds interval = meter.row_interval();
    // Wh an hour are watts. Over a minute or two they are so few that their mean gives them away.
    const bool is_ambiguous =
        names_energy(meter.channel()) || (may_name_energy(meter.channel()) && interval >= 5 * kMinute);
    if (!meter.states_unit() && is_ambiguous && interval != kHour && interval > 0)
      return objection(
          sum, fmt::format("states no unit, and could be power or the energy of each {}", format_duration(interval)),
          true);
  }
  if (not_zero(mains) == 0) return std::nullopt;
  // A stream may open on a sunny hour in which the meter hardly turns.
  const bool only_imports =
      total_of<Seconds>(mains, [](const Levels& levels) { return levels.positive; }) == covered(mains);
  const bool enough = demands.extent != Extent::beginning || only_imports || covered(mains) >= kLongestSunshine;
  const double whole = mean_watts(mains);
  for (const MeterSum& sum : mains) {
    if (sum.source->unit) continue;
    // A day's kWh are some tens, which would pass for watts.
    const double hours = std::clamp(static_cast<double>(sum.interval()) / kHour, 1.0, 8.0);
    const double least = sum.addends[0].meter->states_unit() ? 0 : kLeastHomeWatts * hours;
    // One of several files may be of a holiday, and is judged by itself only if it is out of all proportion.
    const double own = mean_watts({&sum, 1});
    if (const auto finding = implausible_mean(100 * own < whole ? own : whole, least, demands))
      return objection(sum, *finding, enough);
  }
  return std::nullopt;
}

}  // namespace

Judgement judge_mains(Sums mains, Seconds step, const Demands& demands) {
  Judgement judgement;
  const bool judges_whole = demands.extent != Extent::continued && covered(mains) > 0;
  judgement.counts_coarsely = judges_whole && counts_coarsely(mains, {.fine_counts = true});
  for (const auto rule : {never_changes, counts_coarsely, unit_is_in_doubt, is_negative}) {
    const std::optional<Objection> objection = judges_whole ? rule(mains, demands) : std::nullopt;
    if (objection && objection->enough)
      return {objection->message, objection->is_about_unit, judgement.counts_coarsely};
    if (objection && demands.extent == Extent::beginning) judgement.suspicion = objection->message;
  }
  for (const MeterSum& sum : mains) {
    for (Unsound& unsound : unsound_stretches(sum, step * demands.coarse_steps))
      add_unsound(std::move(unsound), judgement.unsound, judgement.notes);
    if (const std::optional<Seconds> from = undecided_from(sum))
      judgement.undecided_from = std::min(*from, judgement.undecided_from.value_or(*from));
  }
  return judgement;
}

void judge_sum_of_loads(const Frame& frame, const Home& home) {
  constexpr double kLeastLoadWatts = 3;
  const auto has_unit = [](const Source& source) { return source.unit.has_value(); };
  if (home.demands.extent == Extent::continued || std::ranges::any_of(home.sources, has_unit)) return;
  const double watts = mean_magnitude(frame.column("mains"));
  if (!(watts > 0)) return;
  if (const auto finding = implausible_mean(watts, frame.states_units ? 0 : kLeastLoadWatts, home.demands))
    throw InputError("the derived mains {}; {}", *finding, home.sources[0].advice("unit", "W, kW, Wh or kWh"));
}

void judge_sub_meter(const MeterSum& load, const MeterSum& mains) {
  const Meter &meter = *load.addends[0].meter, &whole = *mains.addends[0].meter;
  const bool may_share_unit = !meter.states_unit() && whole.unit() >= Unit::kw && whole.unit() != Unit::wh;
  if (!may_share_unit || meter.highest_watts() <= 0 || meter.highest_watts() >= kLeastHomeWatts) return;
  throw InputError("{} states no unit, and never reaches {} beside a mains in {}; put its unit in its header, or {}",
                   load.place(), kLeastHomeWatts, unit_name(whole.unit()),
                   load.source->advice("unit", "W, kW, Wh or kWh"));
}

}  // namespace wattsplit::inline data
