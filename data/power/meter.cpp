#include "data/power/meter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "data/power/spikes.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr double kJoulesPerKwh = 3.6e6;
constexpr std::size_t kSpikesShown = 5;

bool is_reading(float watts) { return !std::isnan(watts); }

}  // namespace

Meter::Meter(const Source& source, const Channel& channel, std::optional<Seconds> step, bool totals_only)
    : file_(source.file.string()),
      channel_(channel),
      given_unit_(source.unit),
      unit_(source.unit.value_or(channel.unit.value_or(Unit::w))),
      cumulative_(source.cumulative ? source.cumulative : channel.cumulative),
      max_gap_(source.max_gap ? source.max_gap : channel.max_gap),
      max_watts_(source.max_watts),
      longest_hold_(source.max_gap || channel.on_change ? max_gap_.value_or(0) : 0),
      too_coarse_(source.too_coarse),
      totals_only_(totals_only),
      trace_(step) {
  if (!cumulative_.value_or(false)) return;
  if (is_energy(unit_)) {
    counter_.emplace();
  } else if (given_unit_ || !channel.unit) {  // A column whose header says kW may stand beside the counters.
    throw InputError("{}: \"cumulative\" is for energy, but {} is read as {}; set \"unit\" to Wh, kWh or MWh", file_,
                     in_quotes(channel.header), unit_name(unit_));
  }
}

bool Meter::sees_counter(std::span<const double> values) const {
  return counter_ || (is_energy(unit_) && !cumulative_ && trend_of(values).climbs());
}

void Meter::judge_shape(std::span<const double> values, bool beside_counter) {
  if (counter_ || cumulative_) return;
  if (is_energy(unit_)) {
    const bool is_like_its_neighbour = beside_counter && !judged_ && trend_of(values).falls == 0;
    if (!sees_counter(values) && !is_like_its_neighbour) return;
    counter_.emplace();
    if (joules_ == 0) return;
    fault_ = fmt::format("{}: {} looks like a running total only in part; set \"cumulative\" to true or false", file_,
                         in_quotes(channel_.header));
  } else if (!given_unit_ && !channel_.unit && !judged_) {
    const Trend trend = trend_of(values);
    climbs_without_unit_ = trend.climbs();
    if ((trend.rises >= 20 && trend.climbs_from_far_up()) ||
        (climbs_without_unit_ && has_word(channel_.header, {"energy"}))) {
      fault_ = fmt::format(
          "{}: {} keeps rising, like a meter's running total, but nothing states its unit; set \"unit\" to Wh or kWh "
          "(or to W, if it is power)",
          file_, in_quotes(channel_.header));
    }
  }
}

void Meter::add(Timing& timing, std::span<const double> values, bool beside_counter) {
  judge_shape(values, beside_counter);
  judged_ = true;
  intervals_.add(timing.interval(), timing.count());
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
  drop_spikes(timing.times(), watts);
  keep(timing, runs, watts);

  // The total is summed from the readings themselves, which have more digits than the watts.
  if (!energy && !totals_only_) return;
  row = 0;
  for (const Run& run : runs) {
    const double to_joules = energy ? scale : scale * static_cast<double>(run.duration);
    for (const std::size_t end = row + run.count; row < end; ++row)
      joules_ += is_reading(watts[row]) ? to_joules * values[row] : 0;
  }
}

void Meter::add_counter(const Timing& timing, std::span<const double> values) {
  const Gains gains = counter_->advance(timing.times(), values, timing.count());
  std::vector<float> watts(gains.amounts.size());
  for (std::size_t i = 0; i < watts.size(); ++i) {
    watts[i] = static_cast<float>(to_watts(gains.amounts[i], unit_, gains.times[i + 1] - gains.times[i]));
  }
  drop_spikes(gains.times, watts);

  // The counter knows how much was used during a gap, but not when.
  Timing own(gains.times, watts.size(), 0);
  const std::vector<Run>& runs = own.runs(max_gap_);
  std::size_t i = 0;
  for (const Run& run : runs) {
    const bool is_gap = run.end() < gains.times[i + run.count];
    for (const std::size_t end = i + run.count; i < end; ++i) {
      if (is_reading(watts[i])) (is_gap ? joules_in_gaps_ : joules_) += to_watts(gains.amounts[i], unit_, 1);
      if (is_gap) watts[i] = kMissing;
    }
  }
  keep(own, runs, watts);
}

void Meter::drop_spikes(std::span<const Seconds> times, std::span<float> watts) {
  const double limit = max_watts_ ? *max_watts_ : spike_limit(watts);
  if (!any_beyond(watts, limit)) return;
  for (std::size_t i = 0; i < watts.size(); ++i) {
    if (!(std::abs(watts[i]) > limit)) continue;
    if (spikes_++ < kSpikesShown) first_spikes_.push_back({times[i], watts[i]});
    watts[i] = kMissing;
  }
}

bool Meter::is_coarser_than(Seconds step) const {
  return 49 * interval() > 50 * step && (interval() > longest_hold_ || (too_coarse_ && interval() >= *too_coarse_));
}

// Home Assistant, for one, keeps ten days in full and only hourly means of the rest.
void Meter::drop_coarse_stretches(std::span<const Run> runs, std::span<float> watts) {
  for (std::size_t next = 0; next < runs.size();) {
    std::size_t count = 0;
    Seconds seconds = 0;
    for (; next < runs.size() && runs[next].duration >= *too_coarse_; ++next) {
      count += runs[next].count;
      seconds += runs[next].count * runs[next].duration;
    }
    if (count >= kSteadyRun) {
      std::ranges::fill(watts.first(count), kMissing);
      coarse_seconds_ += seconds;
    }
    watts = watts.subspan(count > 0 ? count : runs[next++].count);
  }
}

void Meter::keep(const Timing& timing, std::span<const Run> runs, std::span<float> watts) {
  if (too_coarse_) drop_coarse_stretches(runs, watts);
  const auto first = std::ranges::find_if(watts, is_reading);
  if (first == watts.end() || totals_only_) return;
  const auto last = std::find_if(watts.rbegin(), watts.rend(), is_reading).base() - 1;
  if (!span_) span_ = Span{.first = timing.times()[first - watts.begin()] + (timing.duration() - 1) / 2};
  span_->last = timing.times()[last - watts.begin()] + timing.duration() / 2;
  trace_.append(runs, watts);
  if (trace_.size() > kMaxGridRows) {
    throw InputError("{}: past the limit of {} readings at full resolution; set a longer \"step\"", file_,
                     kMaxGridRows);
  }
}

std::string Meter::unit_text() const {
  std::string text(unit_name(unit_));
  if (channel_.measure == Measure::apparent) text.replace(text.find('W'), 1, "VA");
  if (channel_.measure == Measure::reactive) text.replace(text.find('W'), 1, "var");
  return text;
}

void Meter::report(ColumnReport& column) const {
  if (!fault_ || given_unit_ || channel_.unit) column.unit = unit_text();
  column.cumulative = counter_.has_value();
  if (!fault_) column.energy_kwh = (joules_ + joules_in_gaps_) / kJoulesPerKwh;
  column.resets = counter_ ? counter_->resets() : 0;
  column.spikes = spikes_;
  column.first_spikes = first_spikes_;
}

void Meter::add_notes(std::vector<std::string>& notes) const {
  const auto note = [&](std::string_view text) {
    notes.push_back(fmt::format("{}: {} {}", file_, in_quotes(channel_.header), text));
  };
  if (channel_.unit && given_unit_ && channel_.unit != given_unit_) {
    note(fmt::format("is read as {}, as \"unit\" says, though the file says otherwise", unit_text()));
  } else if (!given_unit_ && unit_ != Unit::w && !totals_only_) {
    note(fmt::format("is read as {}, as the file says; \"unit\" overrides that", unit_text()));
  }
  if (channel_.measure == Measure::apparent && !totals_only_)
    note("is apparent power, which is above the active power");
  if (climbs_without_unit_ && !fault_) note("keeps rising, but is read as W; if it is a running total, set \"unit\"");
  if (counter_ && !cumulative_) note("is read as a running total, as it looks like one; \"cumulative\" overrides that");
  if (counter_ && counter_->resets() + counter_->strays() > 0) {
    note(fmt::format("has {} reset(s), and {} stray reading(s) that were skipped", counter_->resets(),
                     counter_->strays()));
  }
  if (joules_in_gaps_ != 0) {
    note(fmt::format("gained {:.3f} kWh during gaps, which stay missing; a longer \"max_gap\" spreads it over them",
                     joules_in_gaps_ / kJoulesPerKwh));
  }
  if (coarse_seconds_ > 0) {
    note(fmt::format(
        "has {:.1f} hours of readings that are {} or more apart, taken as missing since they are too coarse",
        static_cast<double>(coarse_seconds_) / kHour, format_duration(*too_coarse_)));
  }
  if (spikes_ > 0) {
    note(fmt::format(
        "has {} impossible spike(s), taken as missing, the first of {:.6g} W at {}; \"max_watts\" sets the limit",
        spikes_, first_spikes_[0].watts, format_time(first_spikes_[0].time)));
  }
}

}  // namespace wattsplit::inline data
