#include "home/fleet/fleet.h"

#include "support/jobs/scheduler.h"

namespace wattsplit::home {
namespace {

namespace fs = std::filesystem;

/// Bad input is the home's outcome, and any other failure is thrown.
HomeOutcome work_on(const FleetWork& fleet, const Json& job, Device& device) {
  HomeOutcome outcome{job.at("home"), job.at("stamp")};
  try {
    std::optional<AtomicFile> steps;
    if (fleet.with_steps) steps.emplace(HomesFolder::prediction_file(fleet.out, outcome.name));
    outcome.results = fleet.work(job, device, steps ? &*steps : nullptr);
    if (steps) steps->commit();
  } catch (const InputError& error) {
    outcome.error = error.what();
  } catch (const fs::filesystem_error& error) {
    outcome.error = error.what();
  }
  return outcome;
}

/// Rank 0: gives the scheduler the homes that are still to do, and keeps the books.
class Bookkeeper {
 public:
  Bookkeeper(const FleetWork& fleet, const Session& session, jobs::MakeWorker workers)
      : fleet_(fleet),
        session_(session),
        folder_(fleet.out, fleet.identity),
        homes_(fleet.list()),
        scheduler_(session.resources(), fleet.identity, std::move(workers)) {}

  HomesTally run() {
    for (const Json& job : homes_) {
      while (scheduler_.pending() == scheduler_.slots()) collect();
      if (session_.interrupted) break;
      submit(job);
    }
    while (scheduler_.pending() > 0) collect();
    session_.console.finish("homes");
    folder_.write_summary(fleet_.summary);
    if (handled() < homes_.size()) throw jobs::Interrupted();
    return tally_;
  }

 private:
  std::size_t handled() const { return tally_.done + tally_.done_before + tally_.failed; }

  void submit(const Json& job) {
    const std::string name = job.at("home");
    if (job.contains("error")) return record({name, "", job.at("error")});
    if (const HomeOutcome* before = folder_.outcome_of(name); before != nullptr && before->error.empty()) {
      if (before->stamp != job.at("stamp").get<std::string>()) {
        session_.console.say(fmt::format("note: {} has changed, so its result is replaced", name));
      } else if (!fleet_.with_steps || fs::exists(HomesFolder::prediction_file(fleet_.out, name))) {
        ++tally_.done_before;
        return;
      }
    }
    scheduler_.submit(job);
  }

  void collect() {
    if (const std::optional<Json> outcome = scheduler_.collect()) record(HomeOutcome::from(*outcome));
  }

  void record(HomeOutcome outcome) {
    ++(outcome.error.empty() ? tally_.done : tally_.failed);
    if (!outcome.error.empty()) session_.console.say(fmt::format("{} failed: {}", outcome.name, outcome.error));
    folder_.add(std::move(outcome));
    const auto left = static_cast<double>(homes_.size() - handled());
    session_.console.progress("homes", 1 - left / static_cast<double>(homes_.size()),
                              watch_.seconds() * left / static_cast<double>(tally_.done + tally_.failed),
                              fmt::format("{} of {}", handled(), homes_.size()));
  }

  const FleetWork& fleet_;
  const Session& session_;
  HomesFolder folder_;
  std::vector<Json> homes_;
  jobs::Scheduler scheduler_;
  HomesTally tally_;
  Stopwatch watch_;
};

}  // namespace

std::optional<HomesTally> work_through(const FleetWork& fleet, const Session& session) {
  const jobs::MakeWorker workers = [&](const jobs::Slot& slot) -> jobs::Worker {
    const std::shared_ptr<Device> device = session.machine.open(slot.index);
    device->use_threads(1);
    return [&, device](const Json& job) { return work_on(fleet, job, *device).json(); };
  };
  if (jobs::leads(session.resources())) return Bookkeeper(fleet, session, workers).run();
  jobs::Scheduler::serve(session.resources(), fleet.identity, workers);
  return std::nullopt;
}

}  // namespace wattsplit::home
