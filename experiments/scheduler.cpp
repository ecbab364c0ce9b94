#include "experiments/scheduler.h"

#include <algorithm>
#include <numeric>

#include "experiments/cluster.h"

namespace wattsplit {
namespace {

constexpr std::chrono::milliseconds kBetweenPolls{5};
constexpr std::chrono::milliseconds kBetweenRedraws{200};

/// Ranks that were started with different specs, or that see different files, must not train for each other.
Json identity_of(const Experiment& experiment) {
  Json spec = experiment.spec().json;
  spec.erase("data_dir");
  return {spec, experiment.checksums().at("readings")};
}

}  // namespace

Scheduler::Scheduler(const Experiment& experiment, const Session& session)
    : session_(session), pool_(experiment, session) {
  free_.assign(session.cluster != nullptr ? session.cluster->size() : 1, 0);
  free_[0] = session.machine.jobs;
  for (Json greeting; std::ranges::count(free_, 0) > 0; std::this_thread::sleep_for(kBetweenPolls)) {
    const std::optional<int> rank = session.cluster->receive(greeting);
    if (!rank) continue;
    if (greeting.at("identity") != identity_of(experiment))
      throw InputError("MPI rank {} has another spec or other data than rank 0", *rank);
    free_[*rank] = greeting.at("slots");
  }
  slots_ = std::reduce(free_.begin(), free_.end());
}

Scheduler::~Scheduler() {
  for (int rank = 1; rank < std::ssize(free_); ++rank) session_.cluster->send(rank, nullptr);
}

void Scheduler::serve(const Experiment& experiment, const Session& session) {
  Cluster& cluster = *session.cluster;
  WorkerPool pool(experiment, session);
  cluster.send(0, {{"slots", session.machine.jobs}, {"identity", identity_of(experiment)}});
  for (Json jobs;;) {
    if (cluster.receive(jobs)) {
      if (jobs.is_null()) return;
      pool.start(jobs);
    }
    if (const auto result = pool.collect(kBetweenPolls)) cluster.send(0, *result);
  }
}

void Scheduler::submit(Job job) {
  queue_.push_back(std::move(job));
  ++pending_;
}

// Each job goes to the rank with the most idle slots, so that a few jobs spread out and each gets many threads.
void Scheduler::dispatch() {
  std::vector<std::vector<Job>> batches(free_.size());
  for (; !queue_.empty(); queue_.pop_front()) {
    const auto idlest = std::ranges::max_element(free_);
    if (*idlest == 0) break;
    --*idlest;
    batches[idlest - free_.begin()].push_back(std::move(queue_.front()));
  }
  if (!batches[0].empty()) pool_.start(std::move(batches[0]));
  for (int rank = 1; rank < std::ssize(free_); ++rank) {
    if (!batches[rank].empty()) session_.cluster->send(rank, batches[rank]);
  }
}

std::optional<JobResult> Scheduler::collect() {
  dispatch();
  Json message;
  const std::optional<int> rank = session_.cluster != nullptr ? session_.cluster->receive(message) : std::nullopt;
  std::optional<JobResult> result =
      rank ? message.get<JobResult>() : pool_.collect(session_.cluster != nullptr ? kBetweenPolls : kBetweenRedraws);
  if (!result) {
    if (session_.interrupted) throw Interrupted();
    return std::nullopt;
  }
  ++free_[rank.value_or(0)];
  --pending_;
  return result;
}

}  // namespace wattsplit
