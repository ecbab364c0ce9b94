// Times the FSR features of two simulated years, on one thread, at several steps.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "data/simulate.h"
#include "fsr/features.h"

int main() {
  using namespace wattsplit;
  using Clock = std::chrono::steady_clock;
  constexpr int kRepeats = 5;

  fmt::print("{:>6} {:>9} {:>12}\n", "step", "rows", "best ms");
  for (const Seconds step : {kHour, 30 * kMinute, kMinute, Seconds{30}}) {
    const Frame home = simulate_home({.step = step, .days = 730});
    const fsr::Settings settings{home.grid.steps_per_day(), weekday_of(home.grid.first_day)};
    std::chrono::duration<double, std::milli> best = std::chrono::hours(1);
    for (int repeat = 0; repeat < kRepeats; ++repeat) {
      const Clock::time_point start = Clock::now();
      fsr::make_features(home.column("mains"), home.column("temperature"), settings);
      best = std::min<decltype(best)>(best, Clock::now() - start);
    }
    fmt::print("{:>6} {:>9} {:>12.1f}\n", format_duration(step), home.grid.rows(), best.count());
  }
}
