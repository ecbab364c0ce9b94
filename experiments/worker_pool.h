#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "experiments/job.h"

namespace wattsplit {

/// Runs jobs side by side in this process: one a core on a CPU, or several streams on each GPU. When there are fewer
/// jobs than cores, they share all of the cores out.
class WorkerPool {
 public:
  WorkerPool(const Experiment& experiment, const Session& session) : experiment_(experiment), session_(session) {}
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  /// Running jobs save a checkpoint and stop.
  ~WorkerPool();

  /// At most the machine's `jobs` may be unfinished at a time.
  void start(std::vector<Job> jobs);

  /// A finished job, or nothing if none finishes within `patience`. Rethrows what a job threw.
  std::optional<JobResult> collect(std::chrono::milliseconds patience);

 private:
  void work(int slot);

  const Experiment& experiment_;
  const Session& session_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> waiting_;
  std::deque<JobResult> finished_;
  std::exception_ptr failure_;
  std::atomic<int> unfinished_ = 0;
  std::atomic<bool> closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace wattsplit
