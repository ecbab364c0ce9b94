#include <algorithm>
#include <cmath>

#include "experiments/household/made_up.h"

namespace wattsplit::household {
namespace {

/// Lights and screens come on and go off one by one while people are up, and the lights more so after dark.
void add_lights_and_screens(Trace& trace, const Scene& scene, Random& random) {
  const double lamp = random.log_uniform(10, 130), screen = random.log_uniform(40, 260),
               ripple = random.uniform(0, 0.25);
  scene.for_each_event(5 + 3 * scene.people, random, [&](std::size_t day) {
    const double begin = scene.any_time(day, random), clock = begin - scene.midnights[day];
    const double half_day = 60 * (6 - 2.2 * winter_of(scene.days[day], scene.place));
    if (std::abs(clock - 12.5 * 60) > half_day - 90 || random.chance(0.3))
      trace.add(begin, std::min(random.log_uniform(2, 300), scene.bedtime - clock + 20),
                lamp * random.log_uniform(0.3, 3));
  });
  scene.for_each_event(1 + scene.people, random, [&](std::size_t day) {
    const double begin = random.chance(0.5) ? scene.any_time(day, random) : scene.meal_time(day, random);
    trace.add_rippling(begin, random.log_uniform(20, 330), screen * random.log_uniform(0.5, 1.7), ripple, random);
  });
}

/// An oven or a ring of the hob heats up, and then its thermostat switches it.
void add_cooker(Trace& trace, const Scene& scene, bool is_oven, Random& random) {
  const double watts = is_oven ? random.uniform(1700, 3700) : random.uniform(900, 2400);
  const double period = is_oven ? random.log_uniform(1.5, 10) : random.log_uniform(0.6, 3);
  const double fan = is_oven && random.chance(0.6) ? random.uniform(25, 110) : 0;
  scene.for_each_event(random.log_uniform(0.25, 1.1), random, [&](std::size_t day) {
    const double begin = scene.meal_time(day, random), duty = random.uniform(0.2, is_oven ? 0.55 : 0.75);
    const double hot = trace.add(begin, is_oven ? random.uniform(5, 17) : random.log_uniform(1.5, 10), watts);
    const double end = hot + (is_oven ? random.log_uniform(10, 120) : random.log_uniform(4, 45));
    trace.add(begin, end - begin, fan);
    if (trace.step > 1) {
      trace.add(hot, end - hot, duty * watts);
    } else {
      trace.add_cycles(hot, end, period, random, [&](double) { return Trace::Call{duty, watts}; });
    }
  });
}

/// A toaster, a coffee maker, a hair dryer, an iron, a vacuum cleaner, a pump or a tool.
void add_small_machine(Trace& trace, const Scene& scene, Random& random) {
  const double watts = random.log_uniform(random.chance(0.6) ? 650 : 100, scene.low_voltage ? 1500 : 2100);
  const double minutes = random.log_uniform(1.2, 25), again = random.uniform(0, 0.8),
               pause = random.log_uniform(0.5, 12);
  const double ripple = random.chance(0.5) ? 0 : random.uniform(0.02, 0.35);
  const double warm_plate = random.chance(0.15) ? random.uniform(40, 200) : 0;
  scene.for_each_event(random.log_uniform(0.1, 2) / std::sqrt(minutes / 2), random, [&](std::size_t day) {
    double time = random.chance(0.4) ? scene.meal_time(day, random) : scene.any_time(day, random);
    time = trace.add_rippling(time, minutes * random.uniform(0.6, 1.4), watts, ripple, random);
    trace.add_rippling(time, random.uniform(10, 90), warm_plate, 0.6, random);
    while (random.chance(again))
      time = trace.add(time + pause * random.uniform(0.6, 1.4), minutes * random.uniform(0.1, 0.7), watts);
  });
}

/// The pump or fan of heating that burns fuel. It follows the weather, but is not electric heating.
void add_boiler(Trace& trace, const Scene& scene, Random& random) {
  const double watts = scene.low_voltage ? random.uniform(200, 650) : random.uniform(50, 170);
  const double balance = random.uniform(12, 17);
  const bool on_at_night = random.chance(0.4);
  trace.add_cycles(0, scene.minutes(), random.log_uniform(20, 160), random, [&](double time) {
    const double cold = (balance - scene.celsius[scene.quarter_at(time)]) / (scene.low_voltage ? 45 : 18);
    return Trace::Call{on_at_night || scene.is_up(time + 40) ? cold : 0, watts};
  });
}

void add_pool_pump(Trace& trace, const Scene& scene, Random& random) {
  const double watts = random.log_uniform(250, 1900), start = 60 * random.uniform(5, 13), hours = random.uniform(3, 10);
  const double last_season = random.chance(0.5) ? 2 : random.uniform(-0.3, 0.3);
  for (std::size_t day = 0; day < scene.days.size(); ++day) {
    if (winter_of(scene.days[day], scene.place) < last_season)
      trace.add(scene.midnights[day] + start, 60 * hours, watts);
  }
}

void add_sauna(Trace& trace, const Scene& scene, Random& random) {
  const double watts = random.uniform(4500, 9000);
  scene.for_each_event(random.uniform(0.05, 0.3), random, [&](std::size_t day) {
    const double hot = trace.add(scene.meal_time(day, random), random.uniform(25, 55), watts);
    trace.add_cycles(hot, hot + random.uniform(30, 100), 14, random, [&](double) { return Trace::Call{0.55, watts}; });
  });
}

/// A workshop, a dehumidifier or a party: some hours of a power that is never quite the same.
void add_busy_spells(Trace& trace, const Scene& scene, Random& random) {
  const double watts = random.log_uniform(200, 1600);
  scene.for_each_event(random.log_uniform(0.1, 1.5), random, [&](std::size_t day) {
    double time = scene.any_time(day, random);
    do time = trace.add_rippling(time, random.log_uniform(8, 120), watts * random.log_uniform(0.4, 1.8), 0.15, random);
    while (random.chance(0.65));
  });
}

}  // namespace

Trace invent_background(const Scene& scene, Random& random) {
  Trace trace = scene.blank();
  const double standby = random.log_uniform(20, 450), unsteady = random.log_uniform(0.02, 0.35);
  for (double time = 0; time < scene.minutes();)
    time = trace.add(time, random.log_uniform(30, 1500), standby * (1 + unsteady * random.uniform(-1, 1)));
  add_lights_and_screens(trace, scene, random);
  if (random.chance(0.4)) add_lights_and_screens(trace, scene, random);
  if (random.chance(0.75)) add_cooker(trace, scene, /*is_oven=*/true, random);
  for (int64_t rings = random.chance(0.55) ? 1 + random.below(3) : 0; rings > 0; --rings)
    add_cooker(trace, scene, /*is_oven=*/false, random);
  for (int64_t machines = 1 + random.below(5); machines > 0; --machines) add_small_machine(trace, scene, random);
  if (random.chance(0.4)) add_boiler(trace, scene, random);
  return trace;
}

Trace invent_lookalikes(const Scene& scene, Random& random) {
  Trace trace = scene.blank();
  if (random.chance(0.08)) add_pool_pump(trace, scene, random);
  if (random.chance(0.04)) add_sauna(trace, scene, random);
  if (random.chance(0.3)) add_busy_spells(trace, scene, random);
  if (random.chance(0.3)) add_small_machine(trace, scene, random);
  if (random.chance(0.2)) add_cooker(trace, scene, /*is_oven=*/true, random);
  return trace;
}

}  // namespace wattsplit::household
