#include "experiments/worker_pool.h"

#include "experiments/cluster.h"

namespace wattsplit {

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void WorkerPool::start(std::vector<Job> jobs) {
  const std::lock_guard lock(mutex_);
  unfinished_ += static_cast<int>(jobs.size());
  for (Job& job : jobs) waiting_.push_back(std::move(job));
  while (std::ssize(threads_) < unfinished_)
    threads_.emplace_back(&WorkerPool::work, this, static_cast<int>(threads_.size()));
  changed_.notify_all();
}

std::optional<JobResult> WorkerPool::collect(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, patience, [&] { return failure_ || !finished_.empty(); })) return std::nullopt;
  if (finished_.empty()) std::rethrow_exception(failure_);
  JobResult result = std::move(finished_.front());
  finished_.pop_front();
  --unfinished_;
  return result;
}

void WorkerPool::work(int slot) {
  std::unique_lock lock(mutex_, std::defer_lock);
  try {
    const std::unique_ptr<Device> device = session_.machine.open(slot);
    const JobControl control{*device, session_.console, session_.cluster != nullptr ? session_.cluster->rank() : 0,
                             [&] { return std::max(1, session_.machine.threads / unfinished_); },
                             [&] { return closing_ || session_.interrupted; }};
    for (lock.lock();;) {
      changed_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
      if (closing_) return;
      const Job job = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      JobResult result = run_job(experiment_, job, control);
      lock.lock();
      finished_.push_back(std::move(result));
      changed_.notify_all();
    }
  } catch (...) {
    if (!lock) lock.lock();
    if (!failure_) failure_ = std::current_exception();
    changed_.notify_all();
  }
}

}  // namespace wattsplit
