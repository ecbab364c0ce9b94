#include <algorithm>
#include <array>

#include "experiments/household/made_up.h"

namespace wattsplit::household {

// A car takes all that its charger gives, from when it is plugged in or from a set hour, until it is full.
Trace invent_car(const Scene& scene, Random& random) {
  constexpr auto kChargers = std::to_array<double>(
      {1400, 1900, 2300, 2300, 3000, 3300, 3600, 3700, 5000, 6600, 7200, 7400, 9600, 11000, 11000});
  const double watts = kChargers[random.below(kChargers.size())] * random.uniform(0.93, 1.05);
  const double usual_wh = std::min(random.log_uniform(5000, 30000), 7 * watts), variety = random.uniform(1.4, 3.5);
  const double timer = random.chance(0.3) ? 60 * random.uniform(21.5, 26) : 0,
               arrival = 60 * random.uniform(15.5, 20.5);
  const double taper = random.chance(0.35) ? random.uniform(15, 60) : 0, odd_hours = random.uniform(0.05, 0.5);
  const double ripple = random.chance(0.5) ? 0 : 0.02, bought = random.chance(0.08) ? random.uniform(0, 0.7) : 0;
  std::vector<double> starts;
  scene.for_each_event(std::min(1.4, random.log_uniform(2500, 14000) / usual_wh), random, [&](std::size_t day) {
    const double evening = timer > 0 ? timer : arrival + random.uniform(-120, 120) + random.uniform(-60, 180);
    starts.push_back(scene.midnights[day] +
                     (random.chance(odd_hours) ? 60 * random.uniform(random.chance(0.3) ? 1 : 8, 25) : evening));
  });
  std::ranges::sort(starts);
  Trace trace = scene.blank();
  for (double free = bought * scene.minutes(); const double start : starts) {
    if (start < free) continue;
    const double wh =
        usual_wh * (random.chance(0.1) ? random.uniform(0.05, 0.5) : random.log_uniform(1 / variety, variety));
    free = trace.add_rippling(start, 60 * std::min(wh, 75000.0) / watts, watts, ripple, random);
    for (const double share : {0.75, 0.5, 0.25}) free = trace.add(free, taper / 3, share * watts);
  }
  return trace;
}

}  // namespace wattsplit::household
