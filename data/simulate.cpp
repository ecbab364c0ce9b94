// Maths libraries differ in their last bits, so this file uses only arithmetic, whose results IEEE 754 fixes.

#include "data/simulate.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/power/derive.h"

namespace wattsplit::inline data {
namespace {

constexpr double kDaysInYear = 365.25;

/// Close to cos(2π · turns): a smooth step from each crest to the next trough.
double wave(double turns) {
  const double from_trough = 2 * std::abs(turns - std::floor(turns) - 0.5);
  return 2 * from_trough * from_trough * (3 - 2 * from_trough) - 1;
}

double in_days(Seconds time) { return static_cast<double>(time) / kDay; }
double hour_of(Seconds time) { return static_cast<double>(floor_mod(time, kDay)) / kHour; }
Seconds hours(double count) { return static_cast<Seconds>(count * kHour); }

/// One independent stream of random numbers for each thing that is left to chance.
enum class Chance {
  front,
  cloud,
  heating,
  lamps,
  bedtime,
  kettle,
  kettle_time,
  kettle_fill,
  fridge,
  dishes,
  dishes_time,
  rest,
  cooking
};

class SimulatedHome {
 public:
  SimulatedHome(std::uint64_t seed, const Grid& grid) : seed_(seed), grid_(grid) {}

  /// The seasons, the time of day, and fronts that pass every few days.
  double temperature(Seconds time) const {
    return 10 - 8 * wave((in_days(time) - 20) / kDaysInYear) + 3 * wave((hour_of(time) - 15) / 24) +
           10 * (drift(Chance::front, time, 3 * kDay) - 0.5);
  }

  double irradiance(Seconds time) const {
    const double sun_height = 0.58 * wave((hour_of(time) - 12) / 24) - 0.3 * wave((in_days(time) + 10) / kDaysInYear);
    return 950 * std::max(0.0, sun_height) * (1 - 0.75 * drift(Chance::cloud, time, 8 * kHour));
  }

  /// Runs for a share of every 40 minutes that grows with the cold. The thermostat is set back at night.
  void heat_pump(Day day, Column& watts) const {
    constexpr Seconds kCycle = 40 * kMinute;
    for (Seconds start = day * kDay; start < (day + 1) * kDay; start += kCycle) {
      const double wanted = hour_of(start) < 6 || hour_of(start) >= 23 ? 12 : 16;
      const double shortfall = wanted - temperature(start) - irradiance(start) / 200;
      const double share = std::min(1.0, shortfall / 20 * (0.8 + 0.4 * random(Chance::heating, start)));
      if (share > 0.1) run(watts, start, static_cast<Seconds>(share * kCycle), 1900 + 25 * shortfall);
    }
  }

  /// On while people are up and it is dark.
  void lighting(Day day, Column& watts) const {
    const Seconds bedtime = day * kDay + hours(22 + 2 * random(Chance::bedtime, day));
    for (Seconds start = waking_time(day); start < bedtime; start += 15 * kMinute) {
      const double darkness = 1 - irradiance(start) / 90;
      if (darkness > 0) run(watts, start, 15 * kMinute, darkness * (90 + 160 * drift(Chance::lamps, start, kHour)));
    }
  }

  void kettle(Day day, Column& watts) const {
    constexpr std::array kHoursAfterWaking = {0, 3, 6, 9, 12};
    for (const int after : kHoursAfterWaking) {
      const Seconds occasion = waking_time(day) + after * kHour;
      if (random(Chance::kettle, occasion) > 0.7) continue;
      run(watts, occasion + hours(random(Chance::kettle_time, occasion)),
          hours(0.03 + 0.04 * random(Chance::kettle_fill, occasion)), 2800);
    }
  }

  void fridge(Day day, Column& watts) const {
    constexpr Seconds kCycle = 48 * kMinute;
    for (Seconds cycle = day * kDay; cycle < (day + 1) * kDay; cycle += kCycle) {
      const double chance = random(Chance::fridge, cycle);
      run(watts, cycle + hours(0.2 * chance), hours(0.33 - 0.08 * chance), 95);
    }
  }

  /// On most evenings: fill, heat, wash, heat, drain.
  void dishwasher(Day day, Column& watts) const {
    constexpr std::array<std::array<int, 2>, 5> kMinutesAndWatts = {
        {{8, 60}, {16, 2100}, {35, 90}, {13, 2100}, {10, 40}}};
    if (random(Chance::dishes, day) > 0.65) return;
    Seconds start = day * kDay + hours(19 + 3 * random(Chance::dishes_time, day));
    for (const auto& [minutes, power] : kMinutesAndWatts) {
      run(watts, start, minutes * kMinute, power);
      start += minutes * kMinute;
    }
  }

  /// Standby, small appliances by day, and a hob in the evening.
  void rest(Day day, Column& watts) const {
    for (Seconds start = day * kDay; start < (day + 1) * kDay; start += 10 * kMinute) {
      const double chance = random(Chance::rest, start);
      run(watts, start, 10 * kMinute, 110 + (start < waking_time(day) ? 30 : 320) * chance * chance);
    }
    const double meal = random(Chance::cooking, day);
    run(watts, day * kDay + hours(17.5 + 1.5 * meal), hours(0.7 - 0.4 * meal), 1300);
  }

 private:
  static Seconds waking_time(Day day) { return day * kDay + hours(weekday_of(day) >= 5 ? 8 : 6.5); }

  /// In [0, 1), and a function of its arguments and the seed alone. The mixing is SplitMix64's.
  double random(Chance chance, std::int64_t counter) const {
    std::uint64_t bits = 0;
    for (const std::uint64_t part : {seed_, static_cast<std::uint64_t>(chance), static_cast<std::uint64_t>(counter)}) {
      bits += part + 0x9E3779B97F4A7C15;
      bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
      bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
      bits ^= bits >> 31;
    }
    return static_cast<double>(bits >> 11) * 0x1p-53;
  }

  /// In [0, 1): moves in a straight line from one random number to the next, a `period` later.
  double drift(Chance chance, Seconds time, Seconds period) const {
    const std::int64_t knot = floor_div(time, period);
    const double along = static_cast<double>(floor_mod(time, period)) / static_cast<double>(period);
    return (1 - along) * random(chance, knot) + along * random(chance, knot + 1);
  }

  /// Adds a spell of constant power to the means of the steps that it touches.
  void run(Column& watts, Seconds start, Seconds duration, double power) const {
    grid_.for_each_overlap(start, start + duration, [&](std::size_t row, Seconds seconds) {
      watts[row] += static_cast<float>(power * static_cast<double>(seconds) / static_cast<double>(grid_.step));
    });
  }

  std::uint64_t seed_;
  Grid grid_;
};

struct Load {
  const char* name;
  void (SimulatedHome::*add_day)(Day, Column&) const;
};

constexpr std::array<Load, 6> kLoads = {{
    {"heat_pump", &SimulatedHome::heat_pump},
    {"lighting", &SimulatedHome::lighting},
    {"kettle", &SimulatedHome::kettle},
    {"fridge", &SimulatedHome::fridge},
    {"dishwasher", &SimulatedHome::dishwasher},
    {"rest", &SimulatedHome::rest},
}};

}  // namespace

Frame simulate_home(const Simulation& simulation) {
  const Day last_day = simulation.first_day + static_cast<Day>(simulation.days) - 1;
  const Grid grid = make_grid(simulation.step, 0, simulation.first_day, last_day);
  const SimulatedHome home(simulation.seed, grid);
  Frame frame{.grid = grid, .span_end = grid.rows()};

  std::vector<std::span<const float>> loads;
  for (const Load& load : kLoads) {
    Column& watts = frame.columns[load.name] = Column(grid.rows());
    for (Day day = grid.first_day; day <= last_day; ++day) (home.*load.add_day)(day, watts);
    loads.emplace_back(watts);
  }
  frame.columns["mains"] = sum_columns(loads);

  Column& temperature = frame.columns["temperature"];
  Column& irradiance = frame.columns["irradiance"];
  for (std::size_t row = 0; row < grid.rows(); ++row) {
    temperature.push_back(static_cast<float>(home.temperature(grid.time(row))));
    irradiance.push_back(static_cast<float>(home.irradiance(grid.time(row))));
  }
  return frame;
}

}  // namespace wattsplit::inline data
