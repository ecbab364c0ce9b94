#include <algorithm>
#include <cmath>

#include "experiments/household/made_up.h"

namespace wattsplit::household {
namespace {

struct Phase {
  double minutes;
  double watts;
  double ripple = 0;
};
using Programme = std::vector<Phase>;

/// A machine repeats its programme, but each phase's length differs by up to the factor `variety` from run to run.
Appliance playing(Programme programme, double variety) {
  return [=, phases = std::move(programme)](Trace& trace, double time, Random& random) {
    const double voltage = random.uniform(0.97, 1.03);
    for (const Phase& phase : phases) {
      time = trace.add_rippling(time, phase.minutes * random.uniform(1 / variety, variety), phase.watts * voltage,
                                phase.ripple, random);
    }
    return time;
  };
}

Appliance kettle(const Scene& scene, Random& random) {
  const double watts = scene.low_voltage ? random.uniform(1350, 1550) : random.uniform(1750, 3100);
  return playing({{random.log_uniform(3400, 7500) / watts, watts}}, 1.7);
}

Appliance microwave(Random& random) {
  const double watts = random.uniform(1000, 1850), usual = random.log_uniform(0.8, 2.8), idle = random.uniform(20, 70);
  return [=](Trace& trace, double time, Random& run) {
    do {
      const double end = time + usual * run.log_uniform(0.35, 3);
      if (run.chance(0.12)) {  // At part power, it is on for a share of each half minute.
        time = trace.add_rippling(time, 2 * (end - time), watts * run.uniform(0.3, 0.7), 0.2, run);
      } else {
        time = trace.add_rippling(time, end - time, watts * run.uniform(0.96, 1.03), 0.02, run);
      }
      time = trace.add(time, run.log_uniform(0.1, 4), run.chance(0.3) ? idle : 0);
    } while (run.chance(0.35));
    return time;
  };
}

Programme top_loader(Random& random) {
  const double motor = random.uniform(250, 700);
  return {{3, 15},
          {random.uniform(8, 16), motor, 0.1},
          {4, 0.9 * motor, 0.25},
          {3, 15},
          {3, motor, 0.1},
          {7, 0.85 * motor, 0.15}};
}

Programme front_loader(const Scene& scene, Random& random) {
  const double drum = random.log_uniform(55, 240), spin = random.uniform(230, 650), ripple = random.uniform(0.25, 0.8);
  const double heater = drum + random.uniform(1650, 2250);
  Programme phases{{random.uniform(1, 3), 15}, {random.log_uniform(1.5, 12), drum, ripple}};
  if (!scene.low_voltage) {
    phases.push_back({random.log_uniform(5, 26), heater, 0.03});
    while (random.chance(0.45)) {
      phases.push_back({random.log_uniform(2, 12), drum, ripple});
      phases.push_back({random.log_uniform(0.7, 5), heater, 0.03});
    }
  }
  phases.push_back({random.log_uniform(8, 60), drum, ripple});
  for (int64_t rinses = 2 + random.below(2); rinses > 0; --rinses)
    phases.insert(phases.end(),
                  {{random.uniform(2, 5), 0.75 * spin, 0.5}, {1.5, 20}, {random.uniform(4, 9), drum, ripple}});
  phases.insert(phases.end(), {{2, drum, ripple}, {random.uniform(4, 11), spin, 0.25}, {2, 0.4 * drum, ripple}});
  return phases;
}

Programme dishwasher(const Scene& scene, Random& random) {
  const bool low = scene.low_voltage;
  const double pump = low ? random.log_uniform(90, 330) : random.log_uniform(30, 140);
  const double element = low ? random.uniform(600, 1120) : random.uniform(1150, 2300) + (random.chance(0.6) ? 250 : 0);
  const double heating = random.uniform(9, 21), ripple = random.uniform(0.02, 0.2);
  const Phase drain{random.uniform(1.2, 3), random.uniform(10, 50)};
  Programme phases{drain, {random.log_uniform(2, 14), pump, ripple}};
  const auto heat = [&](double share) { phases.push_back({share * heating, pump + element, 0.01}); };
  if (random.chance(0.25)) heat(random.uniform(0.15, 0.5));
  if (random.chance(0.6)) phases.insert(phases.end(), {drain, {random.uniform(1, 4), pump, ripple}});
  heat(random.uniform(0.7, 1.3));
  if (random.chance(0.2)) phases.push_back({random.uniform(2, 10), pump, ripple}), heat(random.uniform(0.1, 0.4));
  phases.push_back({low ? random.log_uniform(2, 25) : random.log_uniform(6, 55), pump, ripple});
  do phases.insert(phases.end(), {drain, {random.uniform(1.5, 7), pump, ripple}});
  while (random.chance(0.45));
  heat(random.uniform(0.7, 1.4));
  phases.insert(phases.end(), {{random.uniform(1, 6), pump, ripple}, drain});
  if (low && random.chance(0.55)) {  // The element dries the dishes, with the pump off.
    const double watts = element * (random.chance(0.5) ? 1 : random.uniform(0.5, 0.8));
    do phases.insert(phases.end(), {{random.log_uniform(3, 22), watts}, {random.uniform(1, 3), 5}});
    while (random.chance(0.4));
  }
  return phases;
}

Appliance dryer(const Scene& scene, Random& random) {
  if (!scene.low_voltage && random.chance(0.25)) {  // With a heat pump, whose power rises as it warms up.
    const double watts = random.uniform(500, 900), minutes = random.uniform(15, 35);
    return playing({{minutes, 0.7 * watts, 0.05}, {minutes, 0.87 * watts, 0.05}, {3 * minutes, watts, 0.05}, {5, 130}},
                   1.3);
  }
  const double drum = random.uniform(130, 330);
  const double element = scene.low_voltage ? random.uniform(4200, 5600) : random.uniform(1700, 2700);
  const double warming = random.log_uniform(8, 60), period = random.log_uniform(2, 10),
               duty = random.uniform(0.35, 0.85);
  const double dip = random.chance(0.5) ? random.uniform(0.1, 0.3) : 0.01;  // When the drum reverses.
  const double low_heat = random.chance(0.3) ? random.uniform(0.35, 0.65) : 0;
  return [=](Trace& trace, double begin, Random& run) {
    const double hot =
        trace.add_rippling(begin, warming * run.uniform(0.6, 1.4), element * (1 - dip / 2), dip / 2, run);
    const double dry = trace.add(hot, run.uniform(10, 50), low_heat * element);
    trace.add_cycles(hot, dry, period, run, [&](double time) {
      return Trace::Call{duty * (1 - 0.4 * (time - hot) / (dry - hot)), (1 - low_heat) * element};
    });
    return trace.add_rippling(begin, dry - begin + run.uniform(4, 12), drum, 0.08, run);
  };
}

double runs_per_day(Load load, const Scene& scene, Random& random) {
  const double usual = load == kKettle ? 2.6 : load == kMicrowave ? 1.1 : load == kShower ? 0.65 : 0.27;
  return usual * scene.people * random.log_uniform(0.55, 1.8);
}

}  // namespace

Appliance invent_machine(Load load, const Scene& scene, Random& random) {
  switch (load) {
    case kKettle:
      return kettle(scene, random);
    case kMicrowave:
      return microwave(random);
    case kWasher:
      return playing(scene.low_voltage && random.chance(0.6) ? top_loader(random) : front_loader(scene, random), 1.3);
    case kDishwasher:
      return playing(dishwasher(scene, random), 1.12);
    case kDryer:
      return dryer(scene, random);
    default:
      return playing({{random.log_uniform(4, 11), random.uniform(6800, 10500), 0.01}}, 1.7);
  }
}

Trace use_machine(Load load, const Appliance& machine, const Scene& scene, Random& random, double least_per_day) {
  std::vector<double> starts;
  scene.for_each_event(std::max(least_per_day, runs_per_day(load, scene, random)), random, [&](std::size_t day) {
    const double meals = load == kMicrowave || load == kDishwasher ? 0.65
                         : load == kKettle || load == kShower      ? 0.4
                                                                   : 0;
    starts.push_back(random.chance(meals) ? scene.meal_time(day, random) + (load == kDishwasher ? 100 : 0)
                                          : scene.any_time(day, random));
  });
  std::ranges::sort(starts);
  Trace trace = scene.blank();
  for (double free = 0; const double start : starts)
    free = machine(trace, std::max(start, free), random) + random.uniform(3, 30);
  return trace;
}

Trace invent_fridge(const Scene& scene, Random& random) {
  const double watts = scene.low_voltage ? random.uniform(100, 230) : random.log_uniform(45, 150);
  const double period = random.log_uniform(24, 130), duty = random.uniform(0.22, 0.6),
               settling = random.uniform(0.02, 0.25);
  const double defrost = random.chance(scene.low_voltage ? 0.85 : 0.35) ? random.uniform(160, 480) : 0;
  const double inrush = random.chance(0.5) ? random.uniform(0, 60) : 0, variety = random.uniform(0.04, 0.3);
  const double between_defrosts = 60 * random.uniform(12, 45);
  Trace trace = scene.blank();
  double next_defrost = random.uniform(0, between_defrosts);
  for (double time = -random.uniform(0, period); time < scene.minutes();) {
    double length = period * duty * random.uniform(1 - variety, 1 + variety);
    if (scene.is_up(time) && random.chance(0.25)) length *= random.uniform(1.1, 2);  // The door was opened.
    if (defrost > 0 && time > next_defrost) {
      time = trace.add(time, random.uniform(10, 24), defrost) + random.uniform(0, 8);
      length *= random.uniform(1.8, 3.5);
      next_defrost += between_defrosts;
    }
    if (trace.step == 1) {
      trace.add(time, 1, inrush);
      for (const double share : {0.1, 0.25, 0.55}) trace.add(time, share * length, watts * settling / 3);
    }
    time = trace.add(time, length, watts) + period * (1 - duty) * random.uniform(1 - variety, 1 + variety);
  }
  return trace;
}

double ownership(Load load, const Scene& scene) {
  switch (load) {
    case kKettle:
      return scene.low_voltage ? 0.1 : 0.85;
    case kFridge:
      return 0.97;
    case kShower:
      return scene.low_voltage ? 0 : 0.35;
    case kDryer:
      return 0.4;
    case kDishwasher:
      return 0.65;
    default:
      return 0.8;
  }
}

}  // namespace wattsplit::household
