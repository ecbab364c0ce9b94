#include "data/load.h"

#include <algorithm>
#include <cmath>

#include "data/home/columns.h"
#include "data/home/judge.h"
#include "data/weather/interpolate.h"

namespace wattsplit::inline data {
namespace {

Seconds default_step(const std::vector<MeterSum>& sums, const Home& home) {
  for (const MeterSum& sum : sums) {
    if (sum.interval() > 0) continue;
    throw InputError("{}: one row is too few to tell the meter's interval{}", sum.source->file.string(),
                     sum.source->wording == Wording::keys ? "; set \"step\"" : "");
  }
  const Seconds interval = std::ranges::max_element(sums, {}, &MeterSum::interval)->interval();
  return std::max(step_for_interval(interval), home.finest_step.value_or(1));
}

/// The times of the first and last power readings.
struct Span {
  Seconds first = std::numeric_limits<Seconds>::max();
  Seconds last = std::numeric_limits<Seconds>::min();
};

/// When all the sum's meters have begun and none has ended.
Span span_of(const MeterSum& sum) {
  Span span{std::numeric_limits<Seconds>::min(), std::numeric_limits<Seconds>::max()};
  for (const auto& [meter, sign] : sum.addends) {
    if (!meter->span()) return {};
    span = {std::max(span.first, meter->span()->first), std::min(span.last, meter->span()->last)};
  }
  return span;
}

Span power_span(const HomeReadings& readings) {
  Span span;
  for (const auto& [name, sums] : readings.power) {
    for (const MeterSum& sum : sums) {
      const Span own = span_of(sum);
      if (own.first <= own.last) span = {std::min(span.first, own.first), std::max(span.last, own.last)};
    }
  }
  if (span.last < span.first) {
    throw InputError("{}: every reading of \"{}\" is missing",
                     readings.power.at(readings.main_name)[0].source->file.string(), readings.main_name);
  }
  return span;
}

void check_fine_enough(const HomeReadings& readings, Seconds step, const Demands& demands) {
  if (demands.extent == Extent::continued) return;
  for (const auto& [name, sums] : readings.power) {
    for (const MeterSum& sum : sums) {
      for (const auto& [meter, sign] : sum.addends) {
        if (meter->is_coarser_than(step, name == readings.main_name ? demands.coarse_steps : 0))
          throw TooCoarse(meter->pace_text(), step);
      }
    }
  }
}

Grid grid_for(const Home& home, const Zone& zone, Seconds step, Span span) {
  const Seconds offset = zone.standard_offset(span.last);
  const Day first = floor_div(span.first + offset, kDay);
  const Day last = floor_div(span.last + offset, kDay);
  if (home.from.value_or(first) > last || home.to.value_or(last) < first) {
    throw InputError("the power readings run from {} to {}, so none lies within \"from\" and \"to\"",
                     format_date(first), format_date(last));
  }
  return make_grid(step, offset, home.from.value_or(first), home.to.value_or(last));
}

/// Throws InputError if the mains is refused, and otherwise gives its unsound stretches.
std::vector<Unsound> judge(const Home& home, const HomeReadings& readings, Seconds step, Frame& frame) {
  if (!readings.has_mains) return {};
  const std::vector<MeterSum>& mains = readings.power.at(readings.main_name);
  Judgement judgement = judge_mains(mains, step, home.demands);
  if (judgement.refusal && (judgement.unit_in_doubt || !home.demands.any_meter))
    throw InputError("{}", *judgement.refusal);
  if (judgement.refusal) frame.notes.push_back(*judgement.refusal);
  for (const auto& [name, sums] : readings.power) judge_sub_meter(sums[0], mains[0]);
  std::ranges::copy(judgement.notes, std::back_inserter(frame.notes));
  std::ranges::copy(judgement.unsound, std::back_inserter(frame.unsound));
  frame.undecided_from = judgement.undecided_from;
  frame.counts_coarsely = judgement.counts_coarsely;
  frame.suspicion = judgement.suspicion;
  return std::move(judgement.unsound);
}

void add_power(Frame& frame, const HomeReadings& readings, std::span<const Unsound> of_mains) {
  for (const auto& [name, sums] : readings.power) {
    const bool is_mains = readings.has_mains && name == readings.main_name;
    Metered metered = power_column(sums, frame.grid, is_mains ? of_mains : std::span<const Unsound>());
    frame.columns[name] = std::move(metered.watts);
    if (is_mains) {
      frame.unplaced = std::move(metered.unplaced);
      frame.grid_flows = grid_flows(sums, frame.grid, of_mains);
    }
    for (const MeterSum& sum : sums) {
      for (const auto& [meter, sign] : sum.addends) {
        frame.states_units &= meter->states_unit();
        meter->forget_readings();
      }
    }
  }
}

/// This comes after the judgement, which is of the same readings as in every other command.
void add_outflows(Frame& frame, const HomeReadings& readings) {
  if (!readings.produced.empty()) frame.produced = power_column(readings.produced, frame.grid).watts;
  frame.found_exports = !readings.exported.empty();
  if (!frame.found_exports) return;
  Column& mains = frame.columns.at(readings.main_name);
  const Column& exports =
      frame.grid_flows.emplace(Metered{mains, frame.unplaced}, power_column(readings.exported, frame.grid)).out.watts;
  for (std::size_t row = 0; row < mains.size(); ++row) mains[row] -= std::isnan(exports[row]) ? 0 : exports[row];
}

void add_weather(Frame& frame, const std::string& name, std::span<const GaugeSum> sums) {
  const Source& source = *sums.back().source;
  const WeatherSeries readings = weather_readings(sums);
  Column& values = frame.columns[name] = align_weather(readings, frame.grid, source.interpolate, source.max_gap);
  // A spline overshoots beside a sudden shower or sunrise.
  const bool never_negative = name.starts_with("precipitation") || name.starts_with("irradiance");
  if (never_negative && source.interpolate == Interpolation::cubic)
    std::ranges::replace_if(values, [](float value) { return value < 0; }, 0.0F);

  WeatherFacts& facts = frame.weather[name] = {readings.interval()};
  for (const GaugeSum& sum : sums) {
    const std::optional<Thermometer>& thermometer = sum.addends[0].first->thermometer();
    if (!thermometer || sum.addends.size() > 1) continue;
    Thermometer& all = facts.thermometer ? *facts.thermometer : facts.thermometer.emplace(*thermometer);
    if (all.stated && thermometer->stated && all.stated != thermometer->stated)
      throw InputError("{} is on another scale than {}; convert one of them", thermometer->place, all.place);
    all.coldest = std::min(all.coldest, thermometer->coldest);
    all.warmest = std::max(all.warmest, thermometer->warmest);
  }
}

}  // namespace

Seconds step_for_interval(Seconds interval) {
  // A logger's clock may run a little slow.
  Seconds step = std::min(interval, kDay);
  for (Seconds shorter = step; is_no_longer(step, shorter); --shorter) {
    if (kDay % shorter == 0) return shorter;
  }
  while (kDay % step != 0) ++step;
  return step;
}

Frame load_home(const Home& home) { return put_on_grid(home, gather_readings(home)); }

Frame put_on_grid(const Home& home, HomeReadings readings) {
  readings.notes.insert(readings.notes.begin(), readings.notes_on_finding.begin(), readings.notes_on_finding.end());
  if (readings.power.empty()) throw InputError("no source has a power column, such as \"mains\"");
  const std::vector<MeterSum>& main = readings.power.at(readings.main_name);
  Frame frame{.zone = Zone(home.timezone.value_or("UTC")),
              .clock_zone = main.back().source->timezone.value_or(home.timezone.value_or("UTC")),
              .notes = std::move(readings.notes),
              .unsound = std::move(readings.unsound)};
  if (!home.timezone && home.follows_stamps) frame.zone = Zone::of_stamps(std::move(readings.offsets));

  const Seconds step = home.step ? *home.step : default_step(main, home);
  check_fine_enough(readings, step, home.demands);
  const Span span = power_span(readings);
  const std::vector<Unsound> of_mains = judge(home, readings, step, frame);
  frame.grid = grid_for(home, frame.zone, step, span);
  frame.span_begin = frame.grid.row_at(span.first);
  frame.span_end = frame.grid.row_at(span.last + step);

  add_power(frame, readings, of_mains);
  add_outflows(frame, readings);
  for (const auto& [name, sums] : readings.weather) add_weather(frame, name, sums);
  return frame;
}

}  // namespace wattsplit::inline data
