#include "experiments/tune/tune.h"

#include <algorithm>

#include "bayesopt/search.h"
#include "experiments/tune/pruning.h"
#include "experiments/tune/search_space.h"
#include "support/json_files.h"

namespace wattsplit::experiments {
namespace {

constexpr int kFirstRepeatSeed = 1000;  // Apart from the usual seeds of the final trainings.

/// The search over one model's ranges. It keeps the scheduler's slots full: whenever one is idle, it starts a trial.
class ModelSearch {
 public:
  ModelSearch(std::string model, const SearchSpace& space, const Json& tune, const RunFiles& files, TrialLog& log,
              jobs::Scheduler& scheduler, Console& console)
      : model_(std::move(model)),
        space_(space),
        files_(files),
        log_(log),
        scheduler_(scheduler),
        console_(console),
        search_(space.space(), search_settings(tune)),
        wanted_(tune.at("trials")),
        repeats_(tune.at("repeats")),
        stop_early_(tune.at("stop_early")) {
    for (const Trial& trial : log.trials()) {
      if (trial.model == model_) learn_from(trial);
    }
  }

  /// The best settings.
  Json run() {
    const std::size_t done_before = finished_.size();
    const Stopwatch watch;
    resume_started_trials();
    for (start_trials(); !running_.empty(); start_trials()) {
      if (const std::optional<Json> result = scheduler_.collect_unless_interrupted()) take(*result);
      const auto done = static_cast<double>(finished_.size());
      const double left = finished_.size() > done_before
                              ? watch.seconds() / (done - static_cast<double>(done_before)) * (wanted_ - done)
                              : -1;
      console_.progress(model_, done / wanted_, left,
                        fmt::format("{} of {} trials done{}", finished_.size(), wanted_, best_so_far()));
    }
    console_.finish(model_);
    if (best() == nullptr)
      throw std::runtime_error(
          fmt::format("{}: every trial failed; the last with: {}", model_, finished_.back().error));
    console_.say(fmt::format("{}: trial {} is the best, with {}", model_, best()->number, best()->params.dump()));
    return space_.settings_with(best()->params);
  }

 private:
  struct Running {
    Trial trial;
    std::vector<Hurdle> hurdles;
    int submitted = 0;
    std::map<int, JobResult> results;  ///< By seed.
  };

  std::filesystem::path note_of(int number) const { return files_.work(fmt::format("trial-{}.started", number)); }

  bool is_free(int number) const {
    return !running_.contains(number) && std::ranges::count(log_.trials(), number, &Trial::number) == 0;
  }

  // A trial that was under way when the search was killed starts again with its own settings, and so finds its
  // finished repeats and checkpoints.
  void resume_started_trials() {
    for (int number = 1; !is_free(number) || std::filesystem::exists(note_of(number)); ++number) {
      if (const auto note = is_free(number) ? read_json(note_of(number)) : std::nullopt;
          note && note->at("model") == model_) {
        search_.mark_pending(space_.point_of(note->at("params")));
        start(number, note->at("params"));
      }
    }
  }

  void start_trials() {
    while (std::ssize(finished_) + std::ssize(running_) < wanted_ && scheduler_.pending() < scheduler_.slots()) {
      const std::optional<bayesopt::Point> point = search_.ask();
      if (!point) return;  // Every point has been tried.
      int number = 1;
      while (!is_free(number)) ++number;
      write_json(note_of(number), {{"model", model_}, {"params", space_.params_of(*point)}});
      start(number, space_.params_of(*point));
    }
  }

  void start(int number, const Json& params) {
    Running& running = running_[number] = {{number, model_, params}};
    const Json settings = space_.settings_with(params);
    // Trials' losses can be compared epoch by epoch only if they are of one kind.
    if (stop_early_ && settings.contains("train") && !space_.varies("scaling") && !space_.varies("train.loss")) {
      // The first hurdle comes at half the patience, or sooner if trainings are short.
      int longest = 0;
      for (const Trial& trial : finished_) longest = std::max(longest, static_cast<int>(trial.curve.size()));
      const int patience = settings.at("train").at("patience");
      running.hurdles = hurdles_from(finished_, std::max(1, std::min(patience / 2, longest / 4)));
    }
    submit_repeats(running, stop_early_ ? 1 : repeats_);
  }

  void submit_repeats(Running& running, int up_to) {
    const Trial& trial = running.trial;
    for (; running.submitted < up_to; ++running.submitted) {
      scheduler_.submit(Job{fmt::format("trial-{}.repeat-{}.of.{}", trial.number, running.submitted + 1, model_),
                            model_, space_.settings_with(trial.params), kFirstRepeatSeed + running.submitted,
                            trial.number, std::exchange(running.hurdles, {}), std::filesystem::absolute(files_.root)});
    }
  }

  void take(const JobResult& result) {
    Running& running = running_.at(result.job.trial);
    running.results[result.job.seed] = result;
    if (std::ssize(running.results) < running.submitted) return;
    if (running.submitted < repeats_ && result.failure.empty() && !result.stopped &&
        (best() == nullptr || deserves_repeats(result.score, finished_))) {
      return submit_repeats(running, repeats_);
    }

    Trial trial = running.trial;
    trial.status = result.stopped ? "stopped" : running.submitted < repeats_ ? "not_repeated" : "complete";
    trial.curve = running.results.begin()->second.report.validation_loss;
    trial.rank = running.results.begin()->second.rank;
    for (const auto& [seed, repeat] : running.results) {
      trial.steps += repeat.report.steps;
      trial.seconds += repeat.seconds;
      if (repeat.failure.empty()) {
        trial.scores.push_back(repeat.score);
      } else {
        trial.status = "failed", trial.error = repeat.failure;
      }
    }
    running_.erase(trial.number);
    log_.add(trial);
    learn_from(trial);
    const std::string outcome = trial.status == "failed" ? "failed: " + trial.error
                                                         : fmt::format("score {:.4f}, {}", trial.score(), trial.status);
    console_.say(fmt::format("trial {} ({} of {}): {} {}{}", trial.number, finished_.size(), wanted_,
                             trial.params.dump(), outcome, best_so_far()));
  }

  void learn_from(const Trial& trial) {
    search_.tell(in_context(files_.trials().string(), [&] { return space_.point_of(trial.params); }), trial.score());
    finished_.push_back(trial);
  }

  /// Only a trial with all of its repeats can win, since one lucky training proves little.
  const Trial* best() const {
    const Trial* best = nullptr;
    for (const Trial& trial : finished_) {
      if (trial.status == "complete" && (best == nullptr || trial.score() < best->score())) best = &trial;
    }
    return best;
  }

  std::string best_so_far() const {
    return best() == nullptr ? "" : fmt::format("; best {:.4f} (trial {})", best()->score(), best()->number);
  }

  std::string model_;
  const SearchSpace& space_;
  const RunFiles& files_;
  TrialLog& log_;
  jobs::Scheduler& scheduler_;
  Console& console_;
  bayesopt::Search search_;
  int wanted_;
  int repeats_;
  bool stop_early_;
  std::vector<Trial> finished_;
  std::map<int, Running> running_;
};

}  // namespace

Json tune_models(const Experiment& experiment, const RunFiles& files, jobs::Scheduler& scheduler, Console& console) {
  Json models = experiment.spec().json.at("models");
  TrialLog log(files.trials());
  for (const auto& [name, settings] : models.items()) {
    const SearchSpace space(name, settings);
    if (!space.empty())
      settings = ModelSearch(name, space, experiment.spec().json.at("tune"), files, log, scheduler, console).run();
  }
  return models;
}

}  // namespace wattsplit::experiments
