#pragma once

#include <condition_variable>
#include <deque>
#include <optional>

#include "support/jobs/thread.h"
#include "support/jobs/worker.h"
#include "support/json.h"

namespace wattsplit::jobs {

/// Runs jobs side by side in this process, each on a thread of its own. When there are fewer jobs than cores, they
/// share all of the cores out.
class WorkerPool {
 public:
  WorkerPool(const Resources& resources, MakeWorker make_worker)
      : resources_(resources), make_worker_(std::move(make_worker)) {}
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  /// Tells the running jobs to stop, and waits for them.
  ~WorkerPool();

  /// At most `resources.slots` may be unfinished at a time.
  void start(std::vector<Json> jobs);

  /// A finished job's result, or nothing if none finishes within `patience`. Rethrows what a job threw.
  std::optional<Json> collect(std::chrono::milliseconds patience);

 private:
  void work(int index);

  Resources resources_;
  MakeWorker make_worker_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Json> waiting_;
  std::deque<Json> finished_;
  std::exception_ptr failure_;
  std::atomic<int> unfinished_ = 0;
  std::atomic<bool> closing_ = false;
  std::vector<std::future<void>> threads_;  ///< Last, so that they end before what they use does.
};

}  // namespace wattsplit::jobs
