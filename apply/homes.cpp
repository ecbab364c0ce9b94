#include "apply/homes.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <thread>

#include "apply/home_files.h"
#include "apply/homes_folder.h"
#include "apply/predict.h"
#include "experiments/cluster.h"
#include "support/digest.h"
#include "support/files.h"
#include "support/json_files.h"

namespace wattsplit {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kHomesPoll{2};

/// All that the results depend on, but for each home's own files.
Json work_of(const SavedModel& saved, const HomesRequest& request) {
  Digest model("SHA256");
  const std::string description = saved.description.dump();
  model.add(std::as_bytes(std::span(description)));
  for (const auto& [name, array] : saved.model->save()) model.add(std::as_bytes(std::span(array.values)));
  const PredictRequest& each = request.each;
  const Json work{{"model", model.finish()},
                  {"homes", fs::weakly_canonical(fs::absolute(request.homes)).string()},
                  {"columns", each.columns},
                  {"reading options", nlohmann::json(each.source)},  // In order of name.
                  {"timezone", each.timezone.value_or("")},
                  {"holidays", each.holidays.value_or("")},
                  {"missing", each.missing ? Json(*each.missing) : Json()},
                  {"summary only", request.summary_only}};
  return parse_json(dump_json(work));  // As it will be read back.
}

/// This process's threads, each of which does one home at a time. A task is {home, entry, stamp}.
class Crew {
 public:
  Crew(const SavedModel& saved, const HomesRequest& request, const Machine& machine)
      : saved_(saved), request_(request), machine_(machine) {
    machine_.threads = 1;
    for (int slot = 0; slot < machine.jobs; ++slot)
      threads_.emplace_back([this, slot](const std::stop_token& stop) { work(slot, stop); });
  }

  void start(Json task) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(task));
    changed_.notify_all();
  }

  /// A finished home, or nothing if none finishes soon. Rethrows any failure but bad input.
  std::optional<HomeOutcome> collect() {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, kHomesPoll, [&] { return failure_ || !finished_.empty(); })) return std::nullopt;
    if (failure_) std::rethrow_exception(failure_);
    HomeOutcome outcome = std::move(finished_.front());
    finished_.pop_front();
    return outcome;
  }

 private:
  void work(int slot, const std::stop_token& stop) {
    try {
      const std::unique_ptr<Device> device = machine_.open(slot);
      std::unique_lock lock(mutex_);
      while (changed_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
        const Json task = std::move(waiting_.front());
        waiting_.pop_front();
        lock.unlock();
        HomeOutcome outcome = predict(task, *device);
        lock.lock();
        finished_.push_back(std::move(outcome));
        changed_.notify_all();
      }
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      failure_ = std::current_exception();
    }
  }

  HomeOutcome predict(const Json& task, Device& device) const {
    HomeOutcome outcome{task.at("home"), task.at("stamp")};
    try {
      PredictRequest request = request_.each;
      const std::vector<fs::path> own = files_of_home(request_.homes / task.at("entry").get<std::string>());
      request.files.insert(request.files.begin(), own.begin(), own.end());
      auto [frame, holidays] = read_home(saved_, request);
      const Prediction prediction = predict_frame(saved_, frame, holidays, {&device, 1});
      outcome.energy.add(prediction, frame);
      outcome.notes = frame.notes;
      if (request_.summary_only) return outcome;
      AtomicFile file(HomesFolder::prediction_file(request_.out, outcome.name));
      write_predictions({&prediction, 1}, saved_.targets(), [&](std::string_view text) { file.write(text); });
      file.commit();
    } catch (const InputError& error) {
      outcome.error = error.what();
    } catch (const fs::filesystem_error& error) {
      outcome.error = error.what();
    }
    return outcome;
  }

  const SavedModel& saved_;
  const HomesRequest& request_;
  Machine machine_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Json> waiting_;
  std::deque<HomeOutcome> finished_;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;  ///< Last, so that they end before what they use does.
};

void serve_homes(Crew& crew, const Json& work, const Session& session) {
  Cluster& cluster = *session.cluster;
  cluster.send(0, {{"slots", session.machine.jobs}, {"work", work}});
  for (Json task;;) {
    while (cluster.receive(task)) {
      if (task.is_null()) return;
      crew.start(task);
    }
    if (const std::optional<HomeOutcome> outcome = crew.collect()) cluster.send(0, outcome->json());
  }
}

/// Rank 0: hands each home to an idle thread of any rank, and keeps the books.
class Dealer {
 public:
  Dealer(Crew& crew, const HomesRequest& request, const Json& work, const Session& session)
      : crew_(crew),
        request_(request),
        session_(session),
        homes_(list_homes(request.homes)),
        folder_(request.out, work),
        idle_(session.machine.jobs, 0) {
    Json greeting;
    for (int ranks = 1; session.cluster != nullptr && ranks < session.cluster->size();) {
      if (const std::optional<int> rank = session.cluster->receive(greeting)) {
        if (greeting.at("work") != work) throw InputError("MPI rank {} has another model or other options", *rank);
        idle_.insert(idle_.end(), greeting.at("slots").get<int>(), *rank);
        ++ranks;
      } else {
        std::this_thread::sleep_for(kHomesPoll);
      }
    }
  }

  HomesTally run(const Names& targets) {
    for (const auto& [name, entries] : homes_) {
      while (idle_.empty()) collect();
      if (session_.interrupted) break;
      deal(name, entries);
    }
    while (busy_ > 0) collect();
    for (int rank = 1; session_.cluster != nullptr && rank < session_.cluster->size(); ++rank)
      session_.cluster->send(rank, nullptr);
    session_.console.finish("homes");
    folder_.write_summary({targets, request_.price});
    if (handled() < homes_.size()) throw Interrupted();
    return tally_;
  }

 private:
  std::size_t handled() const { return tally_.done + tally_.done_before + tally_.failed; }

  void deal(const std::string& name, const Names& entries) {
    if (entries.size() > 1) {
      const auto [first, last] = std::ranges::minmax(entries);
      return record({name, "", fmt::format("{} and {} would share a result; rename one", first, last)});
    }
    const std::string stamp = stamp_of(request_.homes / entries[0], request_.each.files);
    const auto before = folder_.outcomes().find(name);
    if (before != folder_.outcomes().end() && before->second.error.empty()) {
      if (before->second.stamp != stamp) {
        session_.console.say(fmt::format("note: {} has changed, so its result is replaced", name));
      } else if (request_.summary_only || fs::exists(HomesFolder::prediction_file(request_.out, name))) {
        ++tally_.done_before;
        return;
      }
    }
    const Json task{{"home", name}, {"entry", entries[0]}, {"stamp", stamp}};
    idle_.front() == 0 ? crew_.start(task) : session_.cluster->send(idle_.front(), task);
    idle_.pop_front();
    ++busy_;
  }

  void collect() {
    Json message;
    const std::optional<int> rank = session_.cluster != nullptr ? session_.cluster->receive(message) : std::nullopt;
    std::optional<HomeOutcome> outcome = rank ? HomeOutcome::from(message) : crew_.collect();
    if (!outcome) return;
    idle_.push_back(rank.value_or(0));
    --busy_;
    record(std::move(*outcome));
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

  Crew& crew_;
  const HomesRequest& request_;
  const Session& session_;
  std::map<std::string, Names> homes_;
  HomesFolder folder_;
  std::deque<int> idle_;  ///< The rank of each idle thread.
  std::size_t busy_ = 0;
  HomesTally tally_;
  Stopwatch watch_;
};

}  // namespace

std::optional<HomesTally> predict_homes(const SavedModel& saved, const HomesRequest& request, const Session& session) {
  const fs::path within = fs::weakly_canonical(fs::absolute(request.out))
                              .lexically_relative(fs::weakly_canonical(fs::absolute(request.homes)));
  if (!within.empty() && *within.begin() != "..")
    throw InputError("--out {}: it lies within --homes, where it would be taken for a home", request.out.string());
  const Json work = work_of(saved, request);
  Crew crew(saved, request, session.machine);
  if (session.cluster == nullptr || session.cluster->rank() == 0)
    return Dealer(crew, request, work, session).run(saved.targets());
  serve_homes(crew, work, session);
  return std::nullopt;
}

}  // namespace wattsplit
