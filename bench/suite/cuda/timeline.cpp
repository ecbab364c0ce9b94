// Where a step's time goes on a GPU. Launches overlap, so one that is timed alone says little. Instead the main chain
// is timed up to each of its launches, and a launch's time is what it adds.

#include <fmt/core.h>

#include <algorithm>

#include "bench/suite/timeline.h"
#include "kernels/cuda/plan.h"
#include "support/console.h"

namespace wattsplit::bench {
namespace {

double microseconds(Device& device, const Program& program, double seconds) {
  constexpr int kBurst = 20;
  std::vector<double> times;
  for (const Stopwatch total; times.size() < 5 || total.seconds() < seconds;) {
    const Stopwatch watch;
    for (int run = 0; run < kBurst; ++run) program();
    device.synchronize();
    times.push_back(1e6 * watch.seconds() / kBurst);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

TextRows gpu_timeline(const std::vector<Kernel>& kernels, double seconds) {
  const auto device = cuda::open_device(0, cuda::plan_as_shipped);
  const std::shared_ptr<cuda::Plan> plan = device->plan(kernels);
  const std::vector<cuda::Launch>& all = plan->launches();
  TextRows rows;
  std::vector<cuda::Launch> chain;
  double before = 0;
  for (cuda::Launch launch : all) {
    if (launch.aside) {
      rows.push_back({"aside: " + launch.name, ""});
      continue;
    }
    launch.previous = static_cast<int>(chain.size()) - 1;
    launch.joins.clear();
    chain.push_back(launch);
    const double so_far = microseconds(*device, device->replay(chain), seconds / static_cast<double>(all.size()));
    rows.push_back({launch.name, fmt::format("{:.1f}", so_far - before)});
    before = so_far;
  }
  const double whole = microseconds(*device, device->replay(all), seconds / static_cast<double>(all.size()));
  if (chain.size() < all.size()) rows.push_back({"what the branches add", fmt::format("{:.1f}", whole - before)});
  rows.push_back({"in all", fmt::format("{:.1f}", whole)});
  return rows;
}

}  // namespace wattsplit::bench
