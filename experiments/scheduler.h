#pragma once

#include "experiments/worker_pool.h"

namespace wattsplit {

/// Hands jobs to this process's workers and, under MPI, to those of the other ranks. All ranks read the same spec and
/// data, and see the same run folder; only jobs and results travel.
class Scheduler {
 public:
  /// On rank 0. It waits until the other ranks have read the data.
  Scheduler(const Experiment& experiment, const Session& session);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  /// What every other rank does: it runs the jobs that rank 0 sends, until rank 0's scheduler ends.
  static void serve(const Experiment& experiment, const Session& session);

  /// How many jobs can run at once, and how many have been submitted and not yet collected.
  int slots() const { return slots_; }
  int pending() const { return pending_; }

  void submit(Job job);

  /// The next job to finish, or nothing after a moment, so that the caller can show its progress.
  std::optional<JobResult> collect();

 private:
  void dispatch();

  const Session& session_;
  WorkerPool pool_;
  std::deque<Job> queue_;
  std::vector<int> free_;  ///< For each rank, its idle slots.
  int slots_ = 0;
  int pending_ = 0;
};

}  // namespace wattsplit
