#include "data/power/meter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "data/power/spikes.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr std::size_t kSpikesShown = 5;

bool is_reading(float watts) { return !std::isnan(watts); }

/// Of the values whose watts are a reading. It keeps several sums, so that no addition waits for the last.
double sum_of_readings(std::span<const double> values, const float* watts) {
  std::array<double, 4> sums{};
  const auto term = [&](std::size_t n) { return is_reading(watts[n]) ? values[n] : 0; };
  std::size_t n = 0;
  for (; n + sums.size() <= values.size(); n += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += term(n + lane);
  }
  for (; n < values.size(); ++n) sums[0] += term(n);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

}  // namespace

Meter::Meter(const Source& source, const Channel& channel, std::optional<Seconds> step, Keeps keeps)
    : source_(&source),
      channel_(channel),
      unit_(source.unit.value_or(channel.unit.value_or(Unit::w))),
      cumulative_(source.cumulative ? source.cumulative : channel.cumulative),
      max_gap_(source.max_gap ? source.max_gap : channel.max_gap),
      longest_hold_(source.max_gap || channel.on_change ? max_gap_.value_or(0) : 0),
      keeps_(keeps),
      trace_(step) {
  if (source.max_gap.value_or(1) <= 0 || !(source.max_watts.value_or(1) > 0)) {
    throw InputError("{}: {} and {} must be above 0", source.file.string(), source.setting("max_gap"),
                     source.setting("max_watts"));
  }
  if (!cumulative_.value_or(false)) return;
  if (is_energy(unit_)) {
    counter_.emplace();
  } else if (source.unit || !channel.unit) {  // A column whose header says kW may stand beside the counters.
    throw InputError("{} is read as {}, but {} is for energy; {}", place(), unit_name(unit_),
                     source.setting("cumulative"), source.advice("unit", "Wh, kWh or MWh"));
  }
}

std::string Meter::place() const { return fmt::format("{}: {}", source_->file.string(), in_quotes(channel_.header)); }

bool Meter::sees_counter(std::span<const double> values) const {
  return counter_ || (is_energy(unit_) && !cumulative_ && trend_of(values).climbs());
}

void Meter::judge_trend(std::span<const double> values, bool beside_counter) {
  if (counter_ || cumulative_) return;
  if (is_energy(unit_)) {
    const bool is_like_its_neighbour = beside_counter && !judged_ && trend_of(values).falls == 0;
    if (!sees_counter(values) && !is_like_its_neighbour) return;
    counter_.emplace();
    if (joules_ == 0) return;
    fault_ = fmt::format("{} looks like a running total only in part; {}", place(),
                         source_->wording == Wording::keys ? R"(set "cumulative" to true or false)"
                                                           : "give --cumulative or --no-cumulative");
  } else if (!states_unit() && !judged_) {
    const Trend trend = trend_of(values);
    climbs_without_unit_ = trend.climbs();
    const bool is_plain = trend.rises >= 20 && trend.climbs_from_far_up();
    if (is_plain || (climbs_without_unit_ && has_word(channel_.header, {"energy"}))) {
      fault_ = fmt::format(
          "{} keeps rising, like a meter's running total, but nothing states its unit; {} (or W, if it is power)",
          place(), source_->advice("unit", "kWh or Wh"));
    }
  }
}

void Meter::add(Timing& timing, std::span<const double> values) {
  judged_ = true;
  intervals_.add(timing.interval(), timing.count());
  quickest_.add(counter_ || !is_energy(unit_) ? timing.quickest() : timing.interval(), timing.count());
  counter_ ? add_counter(timing, values) : add_readings(timing, values);
}

void Meter::add_readings(Timing& timing, std::span<const double> values) {
  const bool energy = is_energy(unit_);
  const std::vector<Run>& runs = timing.runs(max_gap_, energy);
  const double scale = to_watts(1, unit_, 1);  // To watts or, from energy, to joules.
  std::vector<float> watts(timing.count());
  std::size_t row = 0;
  for (const Run& run : runs) {
    const double to_power = energy ? scale / static_cast<double>(run.duration) : scale;
    for (const std::size_t end = row + run.count; row < end; ++row)
      watts[row] = static_cast<float>(to_power * values[row]);
  }
  drop_spikes(runs, limit_for(watts), watts);
  keep(timing, runs, watts);

  // The total is summed from the readings themselves, which have more digits than the watts.
  if (!energy && !keeps_.energy && !keeps_.history) return;
  row = 0;
  for (const Run& run : runs) {
    const double to_joules = energy ? scale : scale * static_cast<double>(run.duration);
    joules_ += to_joules * sum_of_readings(values.subspan(row, run.count), &watts[row]);
    row += run.count;
  }
}

void Meter::add_counter(const Timing& timing, std::span<const double> values) {
  const Gains gains = counter_->advance(timing.times(), values, timing.count());
  std::vector<float> watts(gains.amounts.size());
  for (std::size_t i = 0; i < watts.size(); ++i) {
    watts[i] = static_cast<float>(to_watts(gains.amounts[i], unit_, gains.times[i + 1] - gains.times[i]));
  }
  Timing own(gains.times, watts.size(), 0);
  const std::vector<Run>& runs = own.runs(max_gap_);
  const double limit = limit_for(watts);
  drop_stalls(gains, limit, watts);
  drop_spikes(runs, limit, watts);

  // The counter knows how much was used during a gap, but not when.
  std::size_t i = 0;
  for (const Run& run : runs) {
    const bool is_gap = run.end() < gains.times[i + run.count];
    for (const std::size_t end = i + run.count; i < end; ++i) {
      const double joules = is_reading(watts[i]) ? to_watts(gains.amounts[i], unit_, 1) : 0;
      if (!is_gap) {
        joules_ += joules;
        continue;
      }
      gap_gains_.push_back({{gains.times[i], gains.times[i + 1]}, joules});
      watts[i] = kMissing;
    }
  }
  keep(own, runs, watts);
}

double Meter::limit_for(std::span<const float> watts) {
  const float largest = largest_of(watts);
  highest_watts_ = std::max(highest_watts_, largest);
  const double limit = source_->max_watts.value_or(largest > kPlausibleWatts ? spike_limit(watts) : kPlausibleWatts);
  return largest > limit ? limit : INFINITY;
}

// A logger that has lost its meter repeats the last total, and gets all that it missed at once.
void Meter::drop_stalls(const Gains& gains, double limit, std::span<float> watts) {
  for (std::size_t i = 0; i < watts.size(); ++i) {
    if (watts[i] == 0) continue;
    const Stretch stall{still_since_.value_or(gains.times[i]), gains.times[i + 1]};
    still_since_ = stall.end;
    const Seconds own = stall.end - gains.times[i];
    const bool is_too_much = watts[i] > limit || (stall.length() >= kDay && watts[i] > 2 * highest_gain_watts_);
    const bool fits_the_stall = to_watts(gains.amounts[i], unit_, stall.length()) <= highest_gain_watts_;
    if (stall.length() > 2 * own && is_too_much && fits_the_stall) {
      gap_gains_.push_back({stall, to_watts(gains.amounts[i], unit_, 1)});
      stalls_.add(stall);
      watts[i] = kMissing;
    } else if (watts[i] <= limit) {
      highest_gain_watts_ = std::max(highest_gain_watts_, watts[i]);
    }
  }
}

void Meter::drop_spikes(std::span<const Run> runs, double limit, std::span<float> watts) {
  if (std::isinf(limit)) return;
  float* power = watts.data();
  for (const Run& run : runs) {
    for (std::int64_t i = 0; i < run.count; ++i, ++power) {
      if (!(std::abs(*power) > limit)) continue;
      const Seconds time = run.start + i * run.duration;
      if (spikes_++ < kSpikesShown) first_spikes_.push_back({time, *power});
      spiked_.add({time, time + run.duration});
      *power = kMissing;
    }
  }
}

std::optional<GapGain> Meter::gain_since(const Meter& earlier) const {
  if (!counter_ || !earlier.counter_ || unit_ != earlier.unit_ || !counter_->first() || !earlier.counter_->last())
    return std::nullopt;
  const Counter::Reading from = *earlier.counter_->last(), to = *counter_->first();
  if (to.time <= from.time) return std::nullopt;
  // A new meter has a total of its own.
  const double watts = to_watts(to.value - from.value, unit_, to.time - from.time);
  if (std::abs(watts) > std::max(highest_watts_, earlier.highest_watts_) || to.value < from.value / 2)
    return std::nullopt;
  return GapGain{{from.time, to.time}, to_watts(to.value - from.value, unit_, 1)};
}

bool Meter::is_filled_forward() const {
  Seconds filled = 0;
  for (const Pace& pace : history_.filled()) filled += pace.length();
  return 2 * filled > history_.levels().covered();
}

Seconds Meter::interval() const {
  if (!is_filled_forward()) return row_interval();
  return std::ranges::max(history_.filled(), {}, &Pace::length).interval;
}

bool Meter::is_coarser_than(Seconds step, int coarse_steps) const {
  // A meter that reports only changes shows how quick it is when they come quickly.
  constexpr Seconds kMostStepsBetweenChanges = 15;
  const bool keeps_up =
      !is_filled_forward() && is_no_longer(quickest_.winner(), step) && interval() <= kMostStepsBetweenChanges * step;
  if (is_no_longer(interval(), step) || keeps_up) return false;
  return interval() > longest_hold_ || (coarse_steps > 0 && interval() >= coarse_steps * step);
}

std::string Meter::pace_text() const {
  return fmt::format("{}: its readings are {} apart{}", source_->file.string(), format_duration(interval()),
                     is_filled_forward() ? " (the rows between them only repeat the last)" : "");
}

void Meter::keep(const Timing& timing, std::span<const Run> runs, std::span<const float> watts) {
  if (keeps_.history) history_.add(runs, watts);
  const auto first = std::ranges::find_if(watts, is_reading);
  if (first == watts.end() || !keeps_.readings) return;
  const auto last = std::find_if(watts.rbegin(), watts.rend(), is_reading).base() - 1;
  if (!span_) span_ = Span{.first = timing.times()[first - watts.begin()] + (timing.duration() - 1) / 2};
  span_->last = timing.times()[last - watts.begin()] + timing.duration() / 2;
  trace_.append(runs, watts);
  if (trace_.size() > kMaxGridRows) {
    throw InputError("{}: past the limit of {} readings at full resolution; {}", source_->file.string(), kMaxGridRows,
                     source_->wording == Wording::keys ? R"(set a longer "step")" : "split the file");
  }
}

std::string Meter::unit_text() const {
  std::string text(unit_name(unit_));
  if (channel_.measure == Measure::apparent) text.replace(text.find('W'), 1, "VA");
  if (channel_.measure == Measure::reactive) text.replace(text.find('W'), 1, "var");
  return text;
}

void Meter::report(ColumnReport& column) const {
  double joules = joules_;
  for (const GapGain& gain : gap_gains_) joules += gain.joules;
  if (!fault_ || states_unit()) column.unit = unit_text();
  column.cumulative = counter_.has_value();
  if (!fault_) column.energy_kwh = joules / kJoulesPerKwh;
  column.resets = counter_ ? counter_->resets() : 0;
  column.spikes = spikes_;
  column.first_spikes = first_spikes_;
}

void Meter::add_notes(std::vector<std::string>& notes, std::vector<Unsound>& unsound) const {
  const auto note = [&](std::string_view text) { notes.push_back(fmt::format("{} {}", place(), text)); };
  const std::string unit_setting = source_->setting("unit");
  if (channel_.unit && source_->unit && channel_.unit != source_->unit) {
    note(fmt::format("is read as {}, as {} says, though the file says otherwise", unit_text(), unit_setting));
  } else if (!source_->unit && unit_ != Unit::w && keeps_.readings) {
    note(fmt::format("is read as {}, as the file says; {} overrides that", unit_text(), unit_setting));
  }
  if (channel_.measure == Measure::apparent && keeps_.readings)
    note("is apparent power, which is above the active power");
  if (climbs_without_unit_ && !fault_)
    note("keeps rising, but is read as W; if it is a running total, " + source_->advice("unit", "kWh or Wh"));
  if (counter_ && !cumulative_) {
    note(fmt::format("is read as a running total, as it looks like one; {} overrides that",
                     source_->wording == Wording::keys ? R"("cumulative")" : "--no-cumulative"));
  }
  if (counter_ && counter_->resets() + counter_->strays() > 0) {
    note(fmt::format("has {} reset(s), and {} stray reading(s) that were skipped", counter_->resets(),
                     counter_->strays()));
  }
  double in_gaps = 0;
  for (const GapGain& gain : gap_gains_) in_gaps += gain.joules;
  if (in_gaps != 0) {
    note(
        fmt::format("gained {:.3f} kWh during gaps. That counts in the total, but their steps stay missing; a longer "
                    "{} spreads it over them",
                    in_gaps / kJoulesPerKwh, source_->setting("max_gap")));
  }
  add_unsound({stalls_.cause, place() + " stands still and then catches up at once, as when a logger loses its meter",
               "", stalls_.stretches},
              unsound, notes);
  if (spikes_ == 0) return;
  add_unsound(
      {spiked_.cause,
       fmt::format("{} has {} impossible spike(s), the first of {:.6g} W", place(), spikes_, first_spikes_[0].watts),
       source_->setting("max_watts") + " sets the limit", spiked_.stretches},
      unsound, notes);
}

}  // namespace wattsplit::inline data
