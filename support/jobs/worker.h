#pragma once

// What the scheduler is given: processors, and a way to do a job. A job and its result are JSON, so that they can
// travel between MPI ranks.

#include <atomic>
#include <functional>
#include <stdexcept>

#include "support/json_fwd.h"

namespace wattsplit::jobs {

class Cluster;

/// This process's share of the machine.
struct Resources {
  int slots = 1;    ///< How many jobs may run side by side.
  int threads = 1;  ///< Which they divide among them.
  const std::atomic<bool>& interrupted;
  Cluster* cluster = nullptr;
};

/// How a job is told what goes on around it.
struct Slot {
  int index = 0;                   ///< Among this process's slots.
  int rank = 0;                    ///< This process's, under MPI.
  std::function<int()> threads;    ///< Grows when other jobs end.
  std::function<bool()> stopping;  ///< After Ctrl-C, or when another job has failed.
};

/// Does one job, and returns its result.
using Worker = std::function<Json(const Json& job)>;
/// Called once on each slot's thread, so that a worker can keep a device open between jobs.
using MakeWorker = std::function<Worker(const Slot& slot)>;

class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted; what was done is saved, and the same command goes on from there") {}
};

}  // namespace wattsplit::jobs
