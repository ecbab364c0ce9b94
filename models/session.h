#pragma once

// What every long command is given by its front end.

#include <atomic>
#include <memory>

#include "kernels/device.h"
#include "support/console.h"
#include "support/jobs/worker.h"

namespace wattsplit::inline models {

/// The processors that this process may use.
struct Machine {
  std::vector<int> gpus;  ///< Empty for the CPU.
  int threads = 1;
  int jobs = 1;  ///< How many trainings may run side by side.

  /// `device` is "auto", "cpu" or "cuda". `threads` and `jobs` are 0 for as many as pay. The ranks of a `cluster` that
  /// share a host divide its cores and GPUs. Throws InputError if "cuda" is asked for and no GPU works.
  static Machine choose(const std::string& device, int threads, int jobs, Console& console,
                        const jobs::Cluster* cluster = nullptr);

  /// The device for the `slot`-th of the trainings that run side by side.
  std::unique_ptr<Device> open(int slot = 0) const;
};

struct Session {
  Console& console;
  Machine machine;
  const std::atomic<bool>& interrupted;  ///< Set by Ctrl-C.
  jobs::Cluster* cluster = nullptr;

  jobs::Resources resources() const { return {machine.jobs, machine.threads, interrupted, cluster}; }
};

}  // namespace wattsplit::inline models
