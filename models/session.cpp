#include "models/session.h"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "support/error.h"
#include "support/jobs/cluster.h"

namespace wattsplit::inline models {
namespace {

// One training's kernels are short and fill at most half of a large GPU. The number is an estimate, not yet measured.
constexpr int kJobsPerGpu = 8;

/// Batch scripts say how many in OMP_NUM_THREADS. Otherwise it is the cores that this process may run on.
int allotted_cores() {
  const char* asked = std::getenv("OMP_NUM_THREADS");
  if (const long count = asked != nullptr ? std::strtol(asked, nullptr, 10) : 0; count > 0)
    return static_cast<int>(count);
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

}  // namespace

Machine Machine::choose(const std::string& device, int threads, int jobs, Console& console,
                        const jobs::Cluster* cluster) {
  const int neighbours = cluster != nullptr ? cluster->ranks_on_host() : 1;
  const int place = cluster != nullptr ? cluster->rank_on_host() : 0;
  Machine machine;
  const int fair_share = static_cast<int>(std::thread::hardware_concurrency()) / neighbours;
  machine.threads = threads > 0 ? threads : std::max(1, std::min(allotted_cores(), fair_share));

  // Where "cuda" is asked for and there is no GPU, opening the first says why.
  const int count = device == "cpu" ? 0 : std::max(count_gpus(), device == "cuda" ? 1 : 0);
  for (int index = 0; index < count; ++index) {
    if (index % neighbours != place % count) continue;
    try {
      open_cuda(index);
      machine.gpus.push_back(index);
    } catch (const std::runtime_error& error) {
      console.say(fmt::format("GPU {} cannot be used: {}", index, error.what()));
    }
  }
  if (device == "cuda" && machine.gpus.empty()) throw InputError("--device cuda: no GPU can be used");
  machine.jobs = jobs > 0               ? jobs
                 : machine.gpus.empty() ? machine.threads
                                        : kJobsPerGpu * static_cast<int>(machine.gpus.size());
  return machine;
}

std::unique_ptr<Device> Machine::open(int slot) const {
  return gpus.empty() ? open_cpu(threads) : open_cuda(gpus[slot % gpus.size()], threads);
}

}  // namespace wattsplit::inline models
