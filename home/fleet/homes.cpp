#include "home/fleet/homes.h"

#include <algorithm>

#include "home/fleet/home_files.h"
#include "home/fleet/homes_folder.h"
#include "home/predict/predict.h"
#include "support/digest.h"
#include "support/files.h"
#include "support/jobs/scheduler.h"

namespace wattsplit::home {
namespace {

namespace fs = std::filesystem;

/// All that the results depend on, but for each home's own files.
Json work_of(const SavedModel& saved, const HomesRequest& request) {
  Digest model("SHA256");
  const std::string description = saved.description.dump();
  model.add(std::as_bytes(std::span(description)));
  for (const auto& [name, array] : saved.model->save()) model.add(std::as_bytes(std::span(array.values)));
  const PredictRequest& each = request.each;
  Json work{{"model", model.finish()},
            {"homes", fs::weakly_canonical(fs::absolute(request.homes)).string()},
            {"columns", each.columns},
            {"reading options", nlohmann::json(each.source)},  // In order of name.
            {"timezone", each.timezone.value_or("")},
            {"holidays", each.holidays.value_or("")},
            {"missing", each.missing ? Json(*each.missing) : Json()},
            {"summary only", request.summary_only}};
  if (each.temperature_scale) work["temperature unit"] = scale_name(*each.temperature_scale);
  return work;
}

/// A job is {home, entry, stamp}. Bad input is the home's outcome, and any other failure is thrown.
HomeOutcome predict_one(const SavedModel& saved, const HomesRequest& homes, const Json& job, Device& device) {
  HomeOutcome outcome{job.at("home"), job.at("stamp")};
  try {
    PredictRequest request = homes.each;
    const std::vector<fs::path> own = files_of_home(homes.homes / job.at("entry").get<std::string>());
    request.files.insert(request.files.begin(), own.begin(), own.end());
    auto [frame, holidays] = read_home(saved, request);
    std::optional<AtomicFile> file;
    if (!homes.summary_only) file.emplace(HomesFolder::prediction_file(homes.out, outcome.name));
    predict_in_pieces(saved, frame, holidays, {&device, 1}, [&, &readings = frame](const Prediction& piece) {
      const auto write = [&](std::string_view text) { file->write(text); };
      if (file) write_predictions({&piece, 1}, saved.targets(), write, outcome.energy.steps == 0);
      outcome.energy.add(piece, readings);
    });
    outcome.notes = frame.notes;
    if (file) file->commit();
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
  Bookkeeper(const HomesRequest& request, const Json& work, const Session& session, jobs::MakeWorker workers)
      : request_(request),
        session_(session),
        homes_(list_homes(request.homes)),
        folder_(request.out, work),
        scheduler_(session.resources(), work, std::move(workers)) {}

  HomesTally run(const Names& targets) {
    for (const auto& [name, entries] : homes_) {
      while (scheduler_.pending() == scheduler_.slots()) collect();
      if (session_.interrupted) break;
      submit(name, entries);
    }
    while (scheduler_.pending() > 0) collect();
    session_.console.finish("homes");
    folder_.write_summary({targets, request_.price});
    if (handled() < homes_.size()) throw jobs::Interrupted();
    return tally_;
  }

 private:
  std::size_t handled() const { return tally_.done + tally_.done_before + tally_.failed; }

  void submit(const std::string& name, const Names& entries) {
    if (entries.size() > 1) {
      const auto [first, last] = std::ranges::minmax(entries);
      return record({name, "", fmt::format("{} and {} would share a result; rename one", first, last)});
    }
    const std::string stamp = stamp_of(request_.homes / entries[0], request_.each.files);
    if (const HomeOutcome* before = folder_.outcome_of(name); before != nullptr && before->error.empty()) {
      if (before->stamp != stamp) {
        session_.console.say(fmt::format("note: {} has changed, so its result is replaced", name));
      } else if (request_.summary_only || fs::exists(HomesFolder::prediction_file(request_.out, name))) {
        ++tally_.done_before;
        return;
      }
    }
    scheduler_.submit({{"home", name}, {"entry", entries[0]}, {"stamp", stamp}});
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

  const HomesRequest& request_;
  const Session& session_;
  std::map<std::string, Names> homes_;
  HomesFolder folder_;
  jobs::Scheduler scheduler_;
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
  const jobs::MakeWorker workers = [&](const jobs::Slot& slot) -> jobs::Worker {
    const std::shared_ptr<Device> device = session.machine.open(slot.index);
    device->use_threads(1);
    return [&, device](const Json& job) { return predict_one(saved, request, job, *device).json(); };
  };
  if (jobs::leads(session.resources())) return Bookkeeper(request, work, session, workers).run(saved.targets());
  jobs::Scheduler::serve(session.resources(), work, workers);
  return std::nullopt;
}

}  // namespace wattsplit::home
