#include "data/power/history.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace wattsplit::inline data {
namespace {

constexpr int kBitsBelowSize = 21;  // A float has 23 bits after its exponent, of which two are kept.

/// A meter may well repeat itself for some seconds, when it is polled faster than it measures.
constexpr Seconds kShortestFill = 5 * kMinute;

/// Give or take a tenth, since a logger's stamps jitter.
bool is_about(Seconds length, Seconds interval) { return 10 * std::abs(length - interval) <= interval; }

bool is_about_a_multiple(Seconds length, Seconds interval) {
  return is_about(length, interval) ||
         (length > interval && is_about((length - interval / 2) % interval + interval / 2, interval));
}

}  // namespace

void History::add(std::span<const Run> runs, std::span<const float> watts) {
  const float* next = watts.data();
  for (const Run& run : runs) {
    add_pace(run);
    const float* const end_of_run = next + run.count;
    for (Seconds time = run.start; time < run.end(); time += run.duration) {
      const float value = *next++;
      if (std::isnan(value)) continue;
      if (value != plateau_.watts) {
        end_plateau();
        add_stair();
        levels_.least_change = std::min(levels_.least_change, std::abs(value - plateau_.watts));
        plateau_ = {{time}, value};
      }
      // A sub-meter reads the same for hours, so its repeats are counted at once.
      const float* const first = next - 1;
      while (next < end_of_run && *next == value) ++next;
      const auto readings = next - first;
      time += (readings - 1) * run.duration;
      plateau_.end = time + run.duration;
      plateau_.covered += readings * run.duration;
      plateau_.readings += readings;
    }
  }
}

void History::finish() {
  end_plateau();
  end_pace();
  const bool may_go_on = stairs_.steps > 0 && !stairs_.is_filled_forward();
  if (may_go_on && (stairs_.steps > 2 || stairs_.longest_readings > kSteadyRun)) perhaps_filled_from_ = stairs_.start;
  if (stairs_.steps > 0 && plateau_.length() <= stairs_.interval) stairs_.end = plateau_.end;
  end_stairs();
}

void History::end_plateau() {
  if (plateau_.readings == 0) return;
  const float watts = plateau_.watts;
  (watts > 0 ? levels_.positive : watts < 0 ? levels_.negative : levels_.zero) += plateau_.covered;
  levels_.absolute_joules += std::abs(watts) * static_cast<double>(plateau_.covered);
  levels_.readings += plateau_.readings;
  ++levels_.plateaus;
  levels_.zero_plateaus += watts == 0 ? 1 : 0;
  if (watts > 0) {
    levels_.least_positive = std::min(levels_.least_positive, watts);
    ++plateaus_by_size_[std::bit_cast<std::uint32_t>(watts) >> kBitsBelowSize];
  }
  const bool tells_something = plateau_.readings >= kSteadyRun || watts == 0;
  if (plateau_.covered >= kLongPlateau && tells_something) long_plateaus_.push_back(plateau_);
}

double History::quiet_watts() const {
  std::int64_t left = std::reduce(plateaus_by_size_.begin(), plateaus_by_size_.end(), std::int64_t{0}) / 10;
  for (std::uint32_t size = 0; size < plateaus_by_size_.size(); ++size) {
    left -= plateaus_by_size_[size];
    if (left < 0) return std::bit_cast<float>((size + 1) << kBitsBelowSize);
  }
  return 0;
}

double History::plateau_joules(const Stretch& stretch) const {
  double joules = 0;
  for (auto plateau = std::ranges::upper_bound(long_plateaus_, stretch.start, {}, &Plateau::end);
       plateau != long_plateaus_.end() && plateau->start < stretch.end; ++plateau) {
    const Seconds shared = std::min(plateau->end, stretch.end) - std::max(plateau->start, stretch.start);
    joules += plateau->watts * static_cast<double>(std::min(shared, plateau->covered));
  }
  return joules;
}

void History::add_pace(const Run& run) {
  if (run.start != pace_.end || !is_about(run.duration, pace_.interval)) {
    end_pace();
    pace_ = {{run.start}, run.duration};
  }
  pace_.end = run.end();
  pace_readings_ += run.count;
}

void History::end_pace() {
  if (pace_readings_ >= kSteadyRun) paces_.push_back(pace_);
  pace_readings_ = 0;
}

bool History::Stairs::is_filled_forward() const {
  return single_steps >= kSteadyRun && 2 * single_steps >= steps && 2 * new_levels >= kSteadyRun;
}

void History::add_stair() {
  const Seconds length = plateau_.length();
  if (plateau_.readings < 2 || length < kShortestFill) return end_stairs();
  if (stairs_.steps > 0 && !is_about_a_multiple(length, stairs_.interval)) {
    // The steps so far may all have been double ones, where the coarse record had the same value twice.
    if (!stairs_.is_filled_forward() && is_about_a_multiple(stairs_.interval, length)) {
      stairs_.interval = length;
      stairs_.single_steps = 0;
    } else {
      end_stairs();
    }
  }
  // Or the first was short by chance, and the coarse record began after it.
  const bool repeats_longer_step = !is_about(length, stairs_.interval) && is_about(length, stairs_.last_step.length());
  if (repeats_longer_step && !stairs_.is_filled_forward() && 2 * stairs_.single_steps <= stairs_.steps + 1) {
    stairs_.start = stairs_.last_step.start;
    stairs_.interval = length;
    stairs_.steps = stairs_.single_steps = stairs_.new_levels = 1;
  }
  stairs_.last_step = plateau_;
  if (stairs_.steps++ == 0) stairs_.start = plateau_.start, stairs_.interval = length;
  stairs_.end = plateau_.end;
  stairs_.single_steps += is_about(length, stairs_.interval) ? 1 : 0;
  stairs_.new_levels += plateau_.watts != stairs_.last_watts[0] ? 1 : 0;
  stairs_.longest_readings = std::max(stairs_.longest_readings, plateau_.readings);
  stairs_.last_watts = {stairs_.last_watts[1], plateau_.watts};
}

void History::end_stairs() {
  if (stairs_.steps == 0) return;
  if (stairs_.is_filled_forward()) filled_.push_back(stairs_);
  stairs_ = {};
}

}  // namespace wattsplit::inline data
