#include "home/profile/profile.h"

#include <algorithm>
#include <cmath>

#include "fsr/features.h"
#include "support/error.h"
#include "support/statistics.h"

namespace wattsplit::home {
namespace {

constexpr double kWholeDay = 0.9;

/// The means over longer steps, where readings cover at least `share` of one.
Column means_over(const Column& column, const Grid& grid, Seconds step, double share) {
  Column means(grid.days * (kDay / step));
  for (std::size_t n = 0; n < means.size(); ++n) {
    const Seconds start = grid.time(0) + static_cast<Seconds>(n) * step;
    RunningMean sum;
    grid.for_each_overlap(start, start + step,
                          [&](std::size_t row, Seconds seconds) { sum.add(column[row], seconds); });
    means[n] = sum.mean(share * static_cast<double>(step));
  }
  return means;
}

/// Many loggers write 0 while they are down, and no home that is connected uses nothing all day.
void blank_dead_days(Column& mains, Profile& profile) {
  int dead = 0;
  for (std::size_t day = 0; day < profile.grid.days; ++day) {
    const auto readings = std::span(mains).subspan(day * profile.grid.steps_per_day(), profile.grid.steps_per_day());
    if (std::ranges::count(readings, 0.0F) == 0 ||
        std::ranges::any_of(readings, [](float w) { return std::abs(w) > 0; }))
      continue;
    std::ranges::fill(readings, kMissing);
    ++dead;
  }
  if (dead > 0) profile.notes.push_back(fmt::format("{} day(s) read 0 throughout, and are taken as missing.", dead));
}

void add_totals(Profile& profile, const Column& mains) {
  const double hours = static_cast<double>(profile.grid.step) / kHour;
  for (std::size_t row = 0; row < mains.size(); ++row) {
    if (std::isnan(mains[row])) continue;
    if (profile.metered_hours == 0) profile.first_day = profile.grid.day(row);
    profile.last_day = profile.grid.day(row);
    profile.metered_hours += hours;
    profile.kwh += mains[row] * hours / 1000;
    profile.exported_kwh += std::max(0.0F, -mains[row]) * hours / 1000;
  }
  if (profile.metered_hours == 0) throw InputError("the mains has no reading but 0");
}

/// `hourly` is [days, 24] in standard time.
void add_base_load(Profile& profile, const Column& hourly) {
  const auto idle = std::ranges::count_if(hourly, [](float watts) { return watts <= 0; });
  const bool nights_only = static_cast<double>(idle) > profile.metered_hours / 100;
  if (nights_only) {
    profile.notes.push_back(fmt::format(
        "{} hours read 0 W or less, so the base load is taken from the nights alone. If that is solar power, it hides "
        "part of the use, and dull days look like heating. If the meter was down, give --missing 0.",
        idle));
  }
  std::vector<float> lows;
  for (std::size_t day = 0; day < profile.grid.days; ++day) {
    if (std::isnan(profile.daily_kwh[day])) continue;
    float low = kMissing;
    for (int hour = 0; hour < 24; ++hour) {
      if (!nights_only || hour < 4 || hour >= 22) low = std::fmin(low, hourly[24 * day + hour]);
    }
    if (!std::isnan(low)) lows.push_back(low);
  }
  if (lows.empty()) return;
  std::ranges::sort(lows);
  profile.base_watts = (lows[(lows.size() - 1) / 2] + lows[lows.size() / 2]) / 2;
}

// People go by the clock on the wall, so this shape does too, summer time included.
void add_daily_shape(Profile& profile, const Column& hourly) {
  std::array<RunningMean, 24> workdays, weekends;
  for (std::size_t n = 0; n < hourly.size(); ++n) {
    const Seconds time = profile.grid.time(0) + static_cast<Seconds>(n) * kHour;
    const Seconds clock = time + profile.zone.offset_at(time);
    (weekday_of(floor_div(clock, kDay)) < 5 ? workdays : weekends)[floor_mod(clock, kDay) / kHour].add(hourly[n]);
  }
  for (int hour = 0; hour < 24; ++hour) {
    profile.workday_watts[hour] = workdays[hour].mean();
    profile.weekend_watts[hour] = weekends[hour].mean();
  }
}

void add_weekly_shape(Profile& profile) {
  std::array<RunningMean, 7> weekdays;
  for (std::size_t day = 0; day < profile.grid.days; ++day)
    weekdays[weekday_of(profile.grid.first_day + static_cast<Day>(day))].add(profile.daily_kwh[day]);
  for (int weekday = 0; weekday < 7; ++weekday) profile.weekday_kwh[weekday] = weekdays[weekday].mean();
}

void add_waves(Profile& profile, const Column& watts, const Column& celsius) {
  const fsr::Settings settings{watts.size() / profile.grid.days, weekday_of(profile.grid.first_day)};
  const fsr::Decomposer load(watts, settings), weather(celsius, settings);
  std::array<RunningMean, fsr::kComponents> amplitudes, correlations;
  for (std::size_t day = 0; day < profile.grid.days; ++day) {
    if (std::isnan(profile.daily_kwh[day])) continue;
    const fsr::Decomposition today = load.decompose(day);
    const auto with_weather = fsr::correlate(today, weather.decompose(day));
    for (std::size_t n = 0; n < fsr::kComponents; ++n) {
      if (today.lacks_history[n]) continue;
      ++profile.waves[n].days;
      amplitudes[n].add(today.components[n].amplitude);
      correlations[n].add(with_weather[n]);
    }
  }
  for (std::size_t n = 0; n < fsr::kComponents; ++n) {
    profile.waves[n].amplitude_watts = amplitudes[n].mean();
    profile.waves[n].correlation = correlations[n].mean();
  }
}

void add_thermal(Profile& profile) {
  std::vector<DayReading> days;
  std::size_t lacking = 0;
  for (std::size_t day = 0; day < profile.grid.days; ++day) {
    if (std::isnan(profile.daily_kwh[day])) continue;
    if (std::isnan(profile.daily_celsius[day])) {
      ++lacking;
    } else {
      days.push_back(
          {profile.grid.first_day + static_cast<Day>(day), profile.daily_celsius[day], profile.daily_kwh[day]});
    }
  }
  if (lacking > 0) {
    profile.notes.push_back(
        fmt::format("{} of {} whole days have no temperature, and are left out of heating and cooling.", lacking,
                    lacking + days.size()));
  }
  profile.thermal = fit_change_points(days);
}

}  // namespace

Profile make_profile(const Frame& frame) {
  const Grid& grid = frame.grid;
  Profile profile{.grid = grid, .zone = frame.zone, .notes = frame.notes};
  Column mains = frame.column("mains");
  const Column celsius = frame.has("temperature") ? frame.column("temperature") : Column(grid.rows(), kMissing);
  blank_dead_days(mains, profile);
  add_totals(profile, mains);

  profile.daily_kwh = means_over(mains, grid, kDay, kWholeDay);
  for (float& watts : profile.daily_kwh) watts *= 24.0F / 1000;
  profile.daily_celsius = means_over(celsius, grid, kDay, kWholeDay);
  add_weekly_shape(profile);

  const Seconds step = std::max(grid.step, kHour);
  const Column hourly = means_over(mains, grid, step, 0.5);
  profile.workday_watts.fill(kMissing);
  profile.weekend_watts.fill(kMissing);
  if (profile.has_daily_shape()) {
    add_base_load(profile, hourly);
    add_daily_shape(profile, hourly);
  }
  add_waves(profile, hourly, means_over(celsius, grid, step, 0.5));
  if (frame.has("temperature")) add_thermal(profile);
  return profile;
}

}  // namespace wattsplit::home
