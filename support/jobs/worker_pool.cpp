#include "support/jobs/worker_pool.h"

#include "support/jobs/cluster.h"

namespace wattsplit::jobs {

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
}

void WorkerPool::start(std::vector<Json> jobs) {
  const std::lock_guard lock(mutex_);
  unfinished_ += static_cast<int>(jobs.size());
  for (Json& job : jobs) waiting_.push_back(std::move(job));
  while (std::ssize(threads_) < unfinished_)
    threads_.push_back(start_thread([this, index = static_cast<int>(threads_.size())] { work(index); }));
  changed_.notify_all();
}

std::optional<Json> WorkerPool::collect(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, patience, [&] { return failure_ || !finished_.empty(); })) return std::nullopt;
  if (finished_.empty()) std::rethrow_exception(failure_);
  Json result = std::move(finished_.front());
  finished_.pop_front();
  --unfinished_;
  return result;
}

void WorkerPool::work(int index) {
  std::unique_lock lock(mutex_, std::defer_lock);
  try {
    const Slot slot{index, resources_.cluster != nullptr ? resources_.cluster->rank() : 0,
                    [&] { return std::max(1, resources_.threads / std::max<int>(1, unfinished_)); },
                    [&] { return closing_ || resources_.interrupted; }};
    const Worker worker = make_worker_(slot);
    for (lock.lock();;) {
      changed_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
      if (closing_) return;
      const Json job = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      Json result = worker(job);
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

}  // namespace wattsplit::jobs
