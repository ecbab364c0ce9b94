#pragma once

#include <algorithm>
#include <vector>

#include "support/console.h"

namespace wattsplit {

/// The median time of `run` in microseconds, warm, over bursts that each end with `wait`. A GPU's bursts are 20 calls
/// long, as the peers' are, so that the wait is a small part of each.
template <class Run, class Wait>
double median_microseconds(const Run& run, const Wait& wait, int burst, double seconds) {
  constexpr int kWarmUps = 3, kFewest = 5;
  std::vector<double> times;
  const Stopwatch total;
  for (int n = -kWarmUps; n < kFewest || total.seconds() < seconds; ++n) {
    const Stopwatch watch;
    for (int call = 0; call < burst; ++call) run();
    wait();
    if (n >= 0) times.push_back(watch.seconds() * 1e6 / burst);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace wattsplit
