#include "home/profile/profile.h"

#include <algorithm>
#include <cmath>

#include "fsr/features.h"
#include "home/breakdown/steps.h"
#include "support/error.h"
#include "support/statistics.h"

namespace wattsplit::home {
namespace {

constexpr double kWholeDay = 0.9;

void add_totals(Profile& profile, const Frame& frame) {
  const Column& mains = frame.column("mains");
  const auto is_reading = [](float watts) { return !std::isnan(watts); };
  const auto steps = std::ranges::count_if(mains, is_reading);
  // A day's reading is dated by its middle, as its start moves with summer time.
  const auto date_of_row = [&](std::size_t row) {
    const Seconds time = frame.grid.time(row) + frame.grid.step / 2;
    return floor_div(time + frame.zone.offset_at(time), kDay);
  };
  profile.first_day = date_of_row(std::ranges::find_if(mains, is_reading) - mains.begin());
  profile.last_day = date_of_row(mains.rend() - std::find_if(mains.rbegin(), mains.rend(), is_reading) - 1);
  profile.metered_hours = static_cast<double>(steps * frame.grid.step) / kHour;
  profile.totals.add(frame, 0, mains.size());
}

/// `hourly` is [days, 24] in standard time.
void add_base_load(Profile& profile, const Column& hourly) {
  const auto idle = std::ranges::count_if(hourly, [](float watts) { return watts <= 0; });
  const bool nights_only = static_cast<double>(idle) > profile.metered_hours / 100;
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

void add_weekly_shape(Profile& profile, const Column& daily_kwh) {
  std::array<RunningMean, 7> weekdays;
  for (std::size_t day = 0; day < profile.grid.days; ++day)
    weekdays[weekday_of(profile.grid.first_day + static_cast<Day>(day))].add(daily_kwh[day]);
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

Profile make_profile(const Frame& frame, const Column& use) {
  require_readings(frame);
  const Grid& grid = frame.grid;
  Profile profile{.grid = grid, .zone = frame.zone, .notes = frame.notes};
  // Where the exports have a column of their own, the plain statistics are of the imports.
  const Column& mains = frame.found_exports ? frame.grid_flows->in.watts : frame.column("mains");
  const auto celsius_over = [&](Seconds step, double share) {
    return frame.has("temperature") ? means_over(frame.column("temperature"), grid, step, share)
                                    : Column(grid.days * (kDay / step), kMissing);
  };
  add_totals(profile, frame);

  const auto kwh_by_day = [&](const Column& watts) {
    Column days = means_over(watts, grid, kDay, kWholeDay);
    for (float& mean : days) mean *= 24.0F / 1000;
    return days;
  };
  profile.daily_kwh = kwh_by_day(use);
  profile.daily_celsius = celsius_over(kDay, kWholeDay);
  add_weekly_shape(profile, kwh_by_day(mains));

  const Seconds step = std::max(grid.step, kHour);
  const Column hourly = means_over(mains, grid, step, 0.5);
  profile.workday_watts.fill(kMissing);
  profile.weekend_watts.fill(kMissing);
  if (profile.has_daily_shape()) {
    add_base_load(profile, hourly);
    add_daily_shape(profile, hourly);
  }
  add_waves(profile, hourly, celsius_over(step, 0.5));
  if (frame.has("temperature")) add_thermal(profile);
  return profile;
}

}  // namespace wattsplit::home
