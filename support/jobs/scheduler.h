#pragma once

#include "support/jobs/worker_pool.h"

namespace wattsplit::jobs {

/// Hands jobs to this process's workers and, under MPI, to those of the other ranks. All ranks see the same files; only
/// jobs and results travel.
class Scheduler {
 public:
  /// On rank 0. It waits until the other ranks are ready. `identity` is all that the results depend on beside the job:
  /// ranks that were started differently must not work for each other, so this throws InputError if one has another.
  Scheduler(const Resources& resources, const Json& identity, MakeWorker make_worker);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  /// What every other rank does: it runs the jobs that rank 0 sends, until rank 0's scheduler ends.
  static void serve(const Resources& resources, const Json& identity, MakeWorker make_worker);

  /// How many jobs can run at once, and how many have been submitted and not yet collected.
  int slots() const { return slots_; }
  int pending() const { return pending_; }

  void submit(Json job);

  /// The result of the next job to finish, or nothing after a moment, so that the caller can show its progress.
  /// Rethrows what a job of this process threw.
  std::optional<Json> collect();
  /// Likewise, but throws Interrupted in place of giving nothing after Ctrl-C.
  std::optional<Json> collect_unless_interrupted();

 private:
  void dispatch();

  Resources resources_;
  WorkerPool pool_;
  std::deque<Json> queue_;
  std::vector<int> free_;  ///< For each rank, its idle slots.
  int slots_ = 0;
  int pending_ = 0;
};

/// True on rank 0, and without MPI.
bool leads(const Resources& resources);

}  // namespace wattsplit::jobs
