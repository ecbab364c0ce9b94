#include "experiments/run/run.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "experiments/compare/evaluation.h"
#include "experiments/compare/metrics.h"
#include "experiments/pages/run_page.h"
#include "experiments/tune/search_space.h"
#include "experiments/tune/tune.h"
#include "models/schema.h"
#include "support/jobs/cluster.h"
#include "support/jobs/scheduler.h"
#include "support/json_files.h"
#include "support/version.h"

namespace wattsplit::experiments {
namespace {

void check_command(Command command, Spec& spec) {
  Names searched;
  for (const auto& [name, settings] : spec.json.at("models").items()) {
    if (!SearchSpace(name, settings).empty()) searched.push_back(name);
  }
  if (command == Command::run) {
    if (!searched.empty())
      throw InputError("models.{}: it has ranges to search, which is the job of `wattsplit tune`", searched[0]);
    return;
  }
  if (searched.empty())
    throw InputError(R"(models: nothing to search; write a setting as {{"from": 8, "to": 16}} or {{"choice": […]}})");
  if (spec.json.at("split").at("validation") == 0)
    throw InputError("split.validation: a search needs a validation part to score its trials");
  spec.json["tune"] = complete(spec.json.value("tune", Json::object()), "tune");
}

/// What all MPI ranks must agree on. Each may see the files in a place of its own.
Json identity_of(const Json& work) {
  Json spec = work.at("spec");
  spec.erase("data_dir");
  return {{"spec", spec}, {"readings", work.at("data_sha256").at("readings")}};
}

/// In the spec's order, however they finish.
std::vector<JobResult> train_all(const Json& models, const Json& seeds, const RunFiles& files,
                                 jobs::Scheduler& scheduler, Console& console) {
  Names order;
  for (const auto& [model, settings] : models.items()) {
    for (const int seed : seeds) {
      order.push_back(job_name(model, seed));
      scheduler.submit(Job{.name = order.back(),
                           .model = model,
                           .settings = settings,
                           .seed = seed,
                           .folder = std::filesystem::absolute(files.root)});
    }
  }
  std::vector<JobResult> results(order.size());
  while (scheduler.pending() > 0) {
    const std::optional<Json> finished = scheduler.collect_unless_interrupted();
    if (!finished) continue;
    const JobResult result = *finished;
    const FitReport& report = result.report;
    const std::string epochs = report.steps == 0 ? ""
                                                 : fmt::format(" ({} steps; kept epoch {} of {})", report.steps,
                                                               report.kept_epoch, report.training_loss.size());
    console.say(result.failure.empty()
                    ? fmt::format("{}: trained in {}{}", result.job.name, format_seconds(result.seconds), epochs)
                    : fmt::format("{}: failed: {}", result.job.name, result.failure));
    results[std::ranges::find(order, result.job.name) - order.begin()] = result;
  }
  return results;
}

Json data_coverage(const Experiment& experiment) {
  Json homes = Json::array();
  for (const HomeData& home : experiment.homes()) {
    const Frame& frame = home.frame;
    const auto span = std::span(home.parts).subspan(frame.span_begin, frame.span_end - frame.span_begin);
    homes.push_back({{"home", home.name},
                     {"first", format_time(frame.grid.time(frame.span_begin))},
                     {"last", format_time(frame.grid.time(frame.span_end - 1))},
                     {"step_seconds", frame.grid.step},
                     {"training_steps", std::ranges::count(span, Part::training)},
                     {"validation_steps", std::ranges::count(span, Part::validation)},
                     {"test_steps", std::ranges::count(span, Part::test)},
                     {"missing_steps", std::ranges::count(span, Part::none)},
                     {"unsound", unsound_json(frame.unsound)}});
  }
  return homes;
}

Json gather_metrics(const Experiment& experiment, const std::vector<JobResult>& results, const Json& checksums) {
  Json rows = Json::array(), curves = Json::array(), failures = Json::array();
  std::set<std::string> devices;
  for (const JobResult& result : results) {
    const Json who{{"model", result.job.model}, {"seed", result.job.seed}};
    const auto add = [&](Json& list, const Json& more) { list.emplace_back(who).update(more); };
    if (!result.failure.empty()) {
      add(failures, {{"error", result.failure}});
      continue;
    }
    devices.insert(result.device);
    for (const Json& scores : result.scores) {
      add(rows, scores);
      rows.back().update({{"train_steps", result.report.steps}, {"train_seconds", result.seconds}});
    }
    if (result.report.steps == 0) continue;
    add(curves, {{"kept_epoch", result.report.kept_epoch},
                 {"training_loss", result.report.training_loss},
                 {"validation_loss", result.report.validation_loss}});
  }
  if (rows.empty()) throw std::runtime_error(fmt::format("{}: {}", results[0].job.name, results[0].failure));
  return {
      {"format_version", 1},
      {"results", rows},
      {"summary", summarise_seeds(rows)},
      {"zero", score_test_part(experiment, predict_zero(experiment))},
      {"failures", failures},
      {"data", data_coverage(experiment)},
      {"provenance",
       {{"version", kVersion}, {"device", fmt::format("{}", fmt::join(devices, "; "))}, {"data_sha256", checksums}}},
      {"curves", curves}};
}

}  // namespace

RunOutcome run_experiment(Command command, Spec spec, const std::optional<std::filesystem::path>& out,
                          const Session& session) {
  in_context(spec.origin, [&] { check_command(command, spec); });
  spec.by_first_rules = out && RunFiles{*out}.follows_first_rules();
  return run_experiment(command, Experiment(std::move(spec)), out, session);
}

Json work_of(const Experiment& experiment) {
  Json work{{"spec", experiment.spec().json}, {"data_sha256", experiment.checksums()}};
  if (experiment.needs_later_rules()) work["rules"] = 2;
  return work;
}

RunOutcome run_experiment(Command command, const Experiment& experiment,
                          const std::optional<std::filesystem::path>& out, const Session& session) {
  const Json work = work_of(experiment), identity = identity_of(work);
  if (!jobs::leads(session.resources())) {
    jobs::Scheduler::serve(session.resources(), identity, trainers(experiment, session));
    return {};
  }
  Console& console = session.console;
  const Json& json = experiment.spec().json;
  // A batch queue may start a search's command again after it has ended. That is no fault, and changes nothing.
  if (const auto metrics = out && command == Command::tune ? RunFiles{*out}.metrics_of(work) : std::nullopt) {
    const jobs::Scheduler dismissed(session.resources(), identity, trainers(experiment, session));
    console.say("This search has already finished.");
    return {*out, *metrics};
  }
  const auto folder = out ? std::make_unique<RunFolder>(*out, work)
                          : RunFolder::next_free(std::filesystem::path(experiment.spec().origin).stem(), work);
  for (const std::string& note : experiment.notes()) console.say("note: " + note);

  jobs::Scheduler scheduler(session.resources(), identity, trainers(experiment, session));
  console.say(fmt::format(
      "{} {} on {}{}", folder->resumed() ? "Resuming" : "Writing to", folder->root.string(),
      session.machine.open()->description(),
      session.cluster != nullptr ? fmt::format(" and {} more MPI rank(s)", session.cluster->size() - 1) : ""));
  Json best = json;
  if (command == Command::tune) {
    best["models"] = tune_models(experiment, *folder, scheduler, console);
    best.erase("tune");
    write_json(folder->best(), best);
  }
  Json metrics = gather_metrics(experiment, train_all(best.at("models"), json.at("seeds"), *folder, scheduler, console),
                                work.at("data_sha256"));
  if (work.contains("rules")) metrics["provenance"]["rules"] = work.at("rules");
  run_page(experiment, *folder, best.at("models"), metrics).write(folder->report());
  folder->finish(metrics);
  return {folder->root, metrics};
}

}  // namespace wattsplit::experiments
