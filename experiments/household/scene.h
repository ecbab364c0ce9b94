#pragma once

// The setting of a made-up home: its days, its weather and its people's habits. Times are minutes from the start of
// the first day, and the days follow on from each other even where the calendar jumps.

#include <functional>

#include "models/household/day_record.h"
#include "support/random.h"

namespace wattsplit::household {

inline constexpr double kMinutesPerDay = 1440;

/// One load's mean watts in each step.
struct Trace {
  Column watts;
  double step = 1;       ///< Minutes.
  bool sampled = false;  ///< The meter reads the power at an instant, so a run fills a step or misses it.

  /// Adds a run, which may lie partly outside, and returns when it ends.
  double add(double begin, double minutes, double power);
  /// The same for a motor, whose power wanders from minute to minute by up to the share `ripple`.
  double add_rippling(double begin, double minutes, double power, double ripple, Random& random);
  void add(const Trace& other, float factor = 1);

  /// What a thermostat asks for at some moment: the share of the time for which to be on, and the power while on.
  struct Call {
    double duty = 0;
    double power = 0;
  };
  /// Switches on and off from `begin` to `end`. With a dead band, a cycle is shortest at half duty: `period` long.
  void add_cycles(double begin, double end, double period, Random& random, const std::function<Call(double)>& call);
};

struct Scene {
  std::vector<Day> days;
  double step = 1;
  Place place;
  Seconds utc_offset = 0;
  bool sampled = false;
  bool low_voltage = false;  ///< 120 V at the sockets, which halves what a kettle or a dishwasher can draw.

  Column celsius;    ///< By the quarter hour, as is the next.
  Column clearness;  ///< From 0 under thick cloud to 1 under none.

  double people = 2;
  double waking = 7 * 60;
  double bedtime = 23 * 60;
  std::vector<bool> away;         ///< For each day: nobody is there.
  std::vector<bool> in_by_day;    ///< For each day: somebody is there in working hours.
  std::vector<double> midnights;  ///< For each day, when the wall clock shows 00:00.

  /// A home with some climate at this latitude.
  Scene(std::vector<Day> calendar, double step_minutes, double latitude, Random& random);

  double minutes() const { return kMinutesPerDay * static_cast<double>(days.size()); }
  Trace blank() const { return {Column(static_cast<std::size_t>(minutes() / step)), step, sampled}; }
  std::size_t quarter_at(double minute) const;
  std::size_t day_at(double minute) const { return quarter_at(minute) / kQuartersPerDay; }
  /// Whether somebody is at home and awake.
  bool is_up(double minute) const;

  /// A moment of that day at which somebody is up; and one near a meal.
  double any_time(std::size_t day, Random& random) const;
  double meal_time(std::size_t day, Random& random) const;
  /// Calls `visit` with a day for each of some events that come `per_day` on average while people are there.
  void for_each_event(double per_day, Random& random, const std::function<void(std::size_t)>& visit) const;

  /// The outdoor temperature as a building feels it, which lags by about `hours`.
  Column felt_celsius(double hours) const;
};

}  // namespace wattsplit::household
