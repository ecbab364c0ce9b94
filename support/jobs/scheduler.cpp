#include "support/jobs/scheduler.h"

#include <algorithm>
#include <numeric>
#include <thread>

#include "support/jobs/cluster.h"
#include "support/json_files.h"

namespace wattsplit::jobs {
namespace {

constexpr std::chrono::milliseconds kBetweenPolls{5};
constexpr std::chrono::milliseconds kBetweenRedraws{200};

}  // namespace

bool leads(const Resources& resources) { return resources.cluster == nullptr || resources.cluster->rank() == 0; }

Scheduler::Scheduler(const Resources& resources, const Json& identity, MakeWorker make_worker)
    : resources_(resources), pool_(resources, std::move(make_worker)) {
  free_.assign(resources.cluster != nullptr ? resources.cluster->size() : 1, 0);
  free_[0] = resources.slots;
  for (Json greeting; std::ranges::count(free_, 0) > 0; std::this_thread::sleep_for(kBetweenPolls)) {
    const std::optional<int> rank = resources.cluster->receive(greeting);
    if (!rank) continue;
    if (const std::string changed = first_difference(identity, greeting.at("identity")); !changed.empty())
      throw InputError("MPI rank {} differs from rank 0 in {}; start all ranks alike, on the same files", *rank,
                       changed);
    free_[*rank] = greeting.at("slots");
  }
  slots_ = std::reduce(free_.begin(), free_.end());
}

Scheduler::~Scheduler() {
  for (int rank = 1; rank < std::ssize(free_); ++rank) resources_.cluster->send(rank, nullptr);
}

void Scheduler::serve(const Resources& resources, const Json& identity, MakeWorker make_worker) {
  Cluster& cluster = *resources.cluster;
  WorkerPool pool(resources, std::move(make_worker));
  cluster.send(0, {{"slots", resources.slots}, {"identity", identity}});
  for (Json jobs;;) {
    if (cluster.receive(jobs)) {
      if (jobs.is_null()) return;
      pool.start(jobs);
    }
    if (const auto result = pool.collect(kBetweenPolls)) cluster.send(0, *result);
  }
}

void Scheduler::submit(Json job) {
  queue_.push_back(std::move(job));
  ++pending_;
}

// Each job goes to the rank with the most idle slots, so that a few jobs spread out and each gets many threads.
void Scheduler::dispatch() {
  std::vector<std::vector<Json>> batches(free_.size());
  for (; !queue_.empty(); queue_.pop_front()) {
    const auto idlest = std::ranges::max_element(free_);
    if (*idlest == 0) break;
    --*idlest;
    batches[idlest - free_.begin()].push_back(std::move(queue_.front()));
  }
  if (!batches[0].empty()) pool_.start(std::move(batches[0]));
  for (int rank = 1; rank < std::ssize(free_); ++rank) {
    if (!batches[rank].empty()) resources_.cluster->send(rank, batches[rank]);
  }
}

std::optional<Json> Scheduler::collect() {
  dispatch();
  Json message;
  const std::optional<int> rank = resources_.cluster != nullptr ? resources_.cluster->receive(message) : std::nullopt;
  std::optional<Json> result = rank ? std::optional(std::move(message))
                                    : pool_.collect(resources_.cluster != nullptr ? kBetweenPolls : kBetweenRedraws);
  if (!result) return std::nullopt;
  ++free_[rank.value_or(0)];
  --pending_;
  return result;
}

std::optional<Json> Scheduler::collect_unless_interrupted() {
  std::optional<Json> result = collect();
  if (!result && resources_.interrupted) throw Interrupted();
  return result;
}

}  // namespace wattsplit::jobs
