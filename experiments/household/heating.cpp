// Loads that a thermostat runs. Their demand is in proportion to how far the weather is from a balance temperature.

#include <algorithm>
#include <cmath>

#include "experiments/household/made_up.h"

namespace wattsplit::household {
namespace {

/// For each quarter hour, the demand as a share of the most that the plant can give.
class Demand {
 public:
  /// `degrees` from the `balance` take the whole plant; they are negative for heating. `idle` is the share that is
  /// wanted while nobody is up.
  Demand(const Scene& scene, double balance, double degrees, double lag_hours, double idle, Random& random)
      : scene_(&scene), shares_(scene.felt_celsius(lag_hours)) {
    const double when_away = random.chance(0.5) ? 0.7 : 0, ahead = random.uniform(0, 120);
    double whim = 1;
    for (std::size_t n = 0; n < shares_.size(); ++n) {
      if (n % 24 == 0) whim = 0.6 * whim + 0.4 * random.uniform(0.5, 1.5);
      const double minute = 15.0 * static_cast<double>(n);
      const double wanted = scene.away[n / kQuartersPerDay] ? when_away : scene.is_up(minute + ahead) ? 1 : idle;
      shares_[n] = static_cast<float>(std::max(0.0, (shares_[n] - balance) / degrees) * whim * wanted);
    }
  }

  double at(double minute) const { return shares_[scene_->quarter_at(minute)]; }
  void switch_off(double begin, double end) {
    std::fill(&shares_[scene_->quarter_at(begin)], &shares_[scene_->quarter_at(end)], 0.0F);
  }

 private:
  const Scene* scene_;
  Column shares_;
};

/// A compressor that is either on or off, or one with an inverter, which cycles only below its least power.
void add_compressor(Trace& trace, const Scene& scene, const Demand& demand, double watts, double period,
                    Random& random) {
  const double least = random.chance(0.6) ? 1 : random.uniform(0.15, 0.5), per_degree = random.uniform(-0.015, 0.015);
  const double unsteady = least < 1 ? random.uniform(0.03, 0.3) : random.uniform(0, 0.06);
  trace.add_cycles(0, scene.minutes(), period, random, [&](double time) {
    const double share = demand.at(time), level = std::clamp(share, least, 1.0);
    const double weather = 1 + per_degree * (scene.celsius[scene.quarter_at(time)] - 15);
    return Trace::Call{share / level, watts * level * weather * (1 + unsteady * random.uniform(-1, 1))};
  });
}

Trace heat_pump(const Scene& scene, Random& random) {
  const double watts = random.log_uniform(1200, 6000);
  Demand demand(scene, random.uniform(12, 18), -random.uniform(17, 42), random.log_uniform(0.5, 16),
                random.chance(0.5) ? 1 : random.uniform(0.1, 1.3), random);
  Trace trace = scene.blank();
  // It stops heating the rooms while it heats the water, and in some places while the grid is busiest.
  const double water = random.chance(0.65) ? watts * random.uniform(0.8, 1.35) : 0,
               water_minutes = random.uniform(25, 80);
  const double water_hour = random.uniform(0, 24), loose = random.chance(0.5) ? 0.2 : 6;
  const double blocked = random.chance(0.25) ? random.uniform(60, 120) : 0;
  const double booster = random.chance(0.3) ? random.uniform(2000, 8000) : 0;
  const int64_t tanks_a_day = 1 + random.below(2);
  for (std::size_t day = 0; day < scene.days.size(); ++day) {
    for (int64_t tank = 0; tank < tanks_a_day && water > 0; ++tank) {
      const double hour = std::fmod(water_hour + 11.0 * static_cast<double>(tank) + loose * random.uniform(), 24);
      const double begin = scene.midnights[day] + 60 * hour, third = water_minutes * random.uniform(0.7, 1.3) / 3;
      double end = begin;
      for (const double share : {0.88, 1.0, 1.12}) end = trace.add(end, third, share * water);
      if (tank == 0 && day % 7 == 0) trace.add(end, random.uniform(30, 80), booster);
      demand.switch_off(begin, end);
    }
    for (const double hour : {11, 17})
      demand.switch_off(scene.midnights[day] + 60 * hour, scene.midnights[day] + 60 * hour + blocked);
  }
  add_compressor(trace, scene, demand, watts, random.log_uniform(25, 360), random);
  trace.add(0, scene.minutes(), random.log_uniform(8, 70));
  return trace;
}

void add_heater(Trace& trace, const Scene& scene, double balance, Random& random) {
  const double watts = random.uniform(500, 2500);
  const Demand demand(scene, balance + random.uniform(-2, 2), -random.uniform(12, 35), random.log_uniform(0.5, 8),
                      random.chance(0.45) ? 0 : random.uniform(0.3, 1), random);
  trace.add_cycles(0, scene.minutes(), random.log_uniform(trace.step > 1 ? 15 : 4, 100), random,
                   [&](double time) { return Trace::Call{demand.at(time), watts}; });
}

/// Bricks that are charged on the night rate, each until it is hot.
Trace storage_heaters(const Scene& scene, Random& random) {
  Trace trace = scene.blank();
  const double start = 60 * random.uniform(-2, 1.5), balance = random.uniform(12, 17);
  const Column felt = scene.felt_celsius(24);
  for (int64_t heaters = 1 + random.below(5); heaters > 0; --heaters) {
    const double watts = random.uniform(850, 3400), degrees = random.uniform(9, 22);
    for (const double midnight : scene.midnights) {
      const double share = (balance - felt[scene.quarter_at(midnight)]) / degrees * random.uniform(0.85, 1.15);
      if (share < 0.12) continue;
      const double hot = trace.add(midnight + start, 420 * std::min(share, 1.0), watts);
      trace.add_cycles(hot, midnight + start + 420, 60, random, [&](double) { return Trace::Call{0.15, watts}; });
    }
  }
  return trace;
}

/// One that is switched on for some hours, whatever the weather.
Trace timed_heater(const Scene& scene, Random& random) {
  Trace trace = scene.blank();
  const double watts = random.uniform(900, 3200), period = random.log_uniform(12, 130), hours = random.uniform(5, 24);
  const double start = 60 * random.uniform(-4, 16), usual_duty = random.uniform(0.2, 0.6),
               unsteady = random.uniform(0, 0.12);
  for (const double midnight : scene.midnights) {
    const double duty = usual_duty * random.uniform(0.7, 1.3), begin = midnight + start + random.uniform(-60, 60);
    trace.add_cycles(begin, begin + 60 * hours - 60, period, random,
                     [&](double) { return Trace::Call{duty, watts * (1 + unsteady * random.uniform(-1, 1))}; });
  }
  return trace;
}

}  // namespace

Trace invent_heating(const Scene& scene, Random& random) {
  // By the minute it is the plain heaters that are hard to tell from a dishwasher, so there they are more common.
  const double kind = random.uniform(scene.step == 1 ? 0.3 : 0, 1);
  if (kind < 0.58) return heat_pump(scene, random);
  if (kind < 0.66) return storage_heaters(scene, random);
  if (kind < 0.82) return timed_heater(scene, random);
  Trace trace = scene.blank();
  const double balance = random.uniform(11, 18);
  do add_heater(trace, scene, balance, random);
  while (random.chance(0.6));
  return trace;
}

Trace invent_cooling(const Scene& scene, Random& random) {
  // People cool their homes on what are warm days for the place.
  const double balance = std::clamp(40 - 0.45 * std::abs(scene.place.latitude), 17.0, 24.0) + random.uniform(-3, 2);
  Trace trace = scene.blank();
  do {
    Demand demand(scene, balance + random.uniform(-1, 1), random.uniform(5, 18), random.log_uniform(0.5, 5),
                  random.chance(0.4) ? 1 : random.uniform(0, 0.6), random);
    const double goes_without = random.chance(0.5) ? random.uniform(0.1, 0.6) : 0;
    for (const double midnight : scene.midnights) {
      if (random.chance(goes_without)) demand.switch_off(midnight + 300, midnight + 300 + kMinutesPerDay);
    }
    add_compressor(trace, scene, demand, random.log_uniform(800, 4800), random.log_uniform(14, 120), random);
  } while (random.chance(0.2));
  return trace;
}

Trace invent_water_heating(const Scene& scene, Random& random) {
  Trace trace = scene.blank();
  const bool timed = random.chance(0.5);
  const double watts =
      scene.low_voltage && !timed ? random.uniform(3600, 4800) : random.log_uniform(1000, timed ? 7000 : 3200);
  const double minutes_a_day = 60 * (1000 + 1500 * scene.people) * random.uniform(0.6, 1.4) / watts;
  const auto season = [&](std::size_t day) { return 1 + 0.2 * winter_of(scene.days[day], scene.place); };
  if (timed) {
    const double start = 60 * random.uniform(-3, 5), boost = random.chance(0.3) ? 60 * random.uniform(12, 17) : 0;
    for (std::size_t day = 0; day < scene.days.size(); ++day) {
      const double minutes =
          std::min(450.0, minutes_a_day * season(day) * (scene.away[day] ? 0.25 : random.uniform(0.6, 1.3)));
      trace.add(scene.midnights[day] + start, minutes * (boost > 0 ? 0.7 : 1), watts);
      if (boost > 0) trace.add(scene.midnights[day] + boost, minutes * random.uniform(0.1, 0.5), watts);
    }
    return trace;
  }
  // It makes up for each draw at once, and now and then for what the tank has lost.
  const double draws = random.uniform(2, 7), losses = random.uniform(0.1, 0.25);
  scene.for_each_event(draws, random, [&](std::size_t day) {
    trace.add(random.chance(0.5) ? scene.meal_time(day, random) : scene.any_time(day, random),
              minutes_a_day / draws * season(day) * random.log_uniform(0.25, 2), watts);
  });
  const double duty = losses * minutes_a_day / kMinutesPerDay;
  trace.add_cycles(0, scene.minutes(), random.uniform(15, 45), random,
                   [&](double) { return Trace::Call{duty, watts}; });
  for (float& value : trace.watts) value = std::min(value, static_cast<float>(watts));
  return trace;
}

}  // namespace wattsplit::household
