#include <algorithm>
#include <cmath>
#include <numbers>

#include "experiments/household/made_up.h"

namespace wattsplit::household {
namespace {

/// The direction that a roof faces. Most face the equator, more or less.
SunDirection roof_normal(const Scene& scene, Random& random) {
  constexpr double kRadians = std::numbers::pi / 180;
  const double tilt = kRadians * random.uniform(8, 45);
  const double azimuth = kRadians * random.uniform(-1, 1) * (random.chance(0.6) ? 35 : 100);
  return {std::sin(tilt) * std::sin(azimuth), std::sin(tilt) * std::cos(azimuth) * (scene.place.latitude < 0 ? 1 : -1),
          std::cos(tilt)};
}

double facing(const SunDirection& roof, const SunDirection& sun) {
  return std::max(0.0, roof.east * sun.east + roof.north * sun.north + roof.up * sun.up);
}

}  // namespace

// Direct light falls with the air that it crosses and with cloud. Diffuse light is most under thin cloud. Panels lose
// 0.4% for each degree that they are warmer than 25 °C, and the inverter caps what is left.
Trace invent_panels(const Scene& scene, Random& random) {
  const SunDirection roof = roof_normal(scene, random),
                     other_roof = random.chance(0.25) ? roof_normal(scene, random) : roof;
  const double cap = random.uniform(680, 1100), east_horizon = random.log_uniform(0.02, 0.3),
               west_horizon = random.log_uniform(0.02, 0.3);
  Trace trace = scene.blank();
  for (std::size_t day = 0; day < scene.days.size(); ++day) {
    const SunPath path(scene.place, scene.days[day], scene.utc_offset);
    for (int quarter = 0; quarter < kQuartersPerDay; ++quarter) {
      const SunDirection sun = path.at((quarter + 0.5) / 4);
      if (sun.up <= 0) continue;
      const std::size_t n = day * kQuartersPerDay + quarter;
      const double clear = scene.clearness[n];
      const double unshaded = std::min(1.0, sun.up / (sun.east > 0 ? east_horizon : west_horizon));
      const double direct = 1050 * std::exp(-0.17 / (sun.up + 0.02)) * clear * clear * unshaded * unshaded;
      const double light =
          direct * (facing(roof, sun) + facing(other_roof, sun)) / 2 + sun.up * (110 + 750 * clear * (1 - clear));
      const double watts = 0.9 * light * (1 - 0.004 * (scene.celsius[n] + 0.025 * light - 25));
      trace.add(15.0 * static_cast<double>(n), 15, std::min(watts, cap));
    }
  }
  return trace;
}

}  // namespace wattsplit::household
