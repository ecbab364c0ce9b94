#include "experiments/run/job.h"

#include <algorithm>
#include <cmath>

#include "experiments/compare/evaluation.h"
#include "experiments/run/saving.h"
#include "models/checksum.h"
#include "models/network_model.h"
#include "optim/trainer.h"
#include "support/files.h"
#include "support/jobs/log.h"

namespace wattsplit::experiments {
namespace {

constexpr double kSecondsBetweenCheckpoints = 5;

/// Looks after a network's training: its progress bar, its checkpoints, its hurdles and its share of the threads.
class Supervisor {
 public:
  Supervisor(const Job& job, const JobControl& control)
      : job_(job),
        control_(control),
        file_(job.folder.empty() ? "" : RunFiles{job.folder}.work(job.name + ".checkpoint")) {
    if (!std::filesystem::exists(file_)) return;
    try {
      Safetensors stored = Safetensors::read(file_);
      verify_checksum(stored);
      earlier_seconds_ = std::strtod(stored.metadata["seconds"].c_str(), nullptr);
      checkpoint_ = std::move(stored);
    } catch (const InputError&) {
      control.console.say(fmt::format("note: {} is damaged, so {} is trained again", file_.string(), job.name));
    }
  }
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor() { control_.console.finish(job_.name); }

  const Arrays* checkpoint() const { return checkpoint_ ? &checkpoint_->arrays : nullptr; }
  double seconds() const { return earlier_seconds_ + running_.seconds(); }
  bool stopped() const { return stopped_; }
  void remove_checkpoint() const { std::filesystem::remove(file_); }

  bool watch(const Trainer& trainer) {
    control_.device.use_threads(control_.threads());
    if (job_.trial == 0 && since_shown_.seconds() > 0.1) show(trainer);
    if (trainer.between_epochs() && !file_.empty()) {
      stopped_ = fails_hurdle(trainer);
      if (stopped_) return false;
      unsaved_epochs_ = !control_.stopping() && since_saved_.seconds() < kSecondsBetweenCheckpoints;
      if (!unsaved_epochs_) {
        with_checksum({{{"seconds", std::to_string(seconds())}}, trainer.checkpoint()}).write(file_);
        since_saved_ = {};
      }
    }
    // A long epoch was saved as it began, so it can be dropped at once. A short one is worth finishing.
    if (control_.stopping() && !unsaved_epochs_) throw jobs::Interrupted();
    return true;
  }

 private:
  bool fails_hurdle(const Trainer& trainer) const {
    const auto hurdle = std::ranges::find(job_.hurdles, std::ssize(trainer.history()), &Hurdle::epoch);
    return hurdle != job_.hurdles.end() &&
           std::ranges::min(trainer.history(), {}, &EpochLoss::validation).validation > hurdle->loss;
  }

  void show(const Trainer& trainer) {
    const auto done = static_cast<double>(trainer.steps_done()), all = static_cast<double>(trainer.expected_steps());
    std::string detail = fmt::format("step {}", trainer.steps_done());
    if (!trainer.history().empty()) {
      const EpochLoss& loss = trainer.history().back();
      detail += fmt::format(", epoch {}, loss {:.4g}", trainer.history().size(), loss.training);
      if (!std::isnan(loss.validation)) detail += fmt::format(", validation {:.4g}", loss.validation);
      if (trainer.stops_early()) detail += fmt::format(" (best at {}; longer if it improves)", trainer.kept_epoch());
    }
    control_.console.progress(job_.name, done / all, seconds() / done * (all - done), detail);
    since_shown_ = {};
  }

  const Job& job_;
  const JobControl& control_;
  std::filesystem::path file_;
  std::optional<Safetensors> checkpoint_;
  double earlier_seconds_ = 0;
  Stopwatch running_;
  Stopwatch since_shown_;
  Stopwatch since_saved_;
  bool unsaved_epochs_ = false;
  bool stopped_ = false;
};

Hardware hardware_for(const JobControl& control) {
  return {&control.device, control.threads(), [&control] {
            if (control.stopping()) throw jobs::Interrupted();
          }};
}

std::unique_ptr<Model> train_supervised(const Experiment& experiment, const Job& job, const JobControl& control,
                                        Supervisor& supervisor, FitReport& report) {
  auto model = make_model(job.settings, experiment.signature(job.settings));
  if (job.settings.contains("train")) {
    const Precision precision = training_options(job.settings.at("train")).precision;
    if (!control.device.offers(precision)) {
      control.console.say(fmt::format("note: {} has no {}, so {} is trained in float32", control.device.description(),
                                      name_of(precision), job.name));
    }
  }
  report = model->fit(experiment.records(job.settings), hardware_for(control),
                      {static_cast<uint64_t>(job.seed), supervisor.checkpoint(),
                       [&](const Trainer& trainer) { return supervisor.watch(trainer); }, experiment.starting_point()});
  return model;
}

void test_and_save(const Experiment& experiment, const SavedModel& saved, const Hardware& hardware, JobResult& result) {
  const Job& job = result.job;
  const RunFiles files{job.folder};
  saved.stored().write(files.model(job.name));
  const std::vector<Prediction> predictions = predict_test_part(experiment, job.settings, *saved.model, hardware);
  AtomicFile file(files.predictions(job.name));
  write_predictions(predictions, experiment.spec().targets(), [&](std::string_view text) { file.write(text); });
  file.commit();
  result.scores = score_test_part(experiment, predictions);
}

/// What a command that was killed left of this job, if it is whole.
std::optional<JobResult> earlier_result(const std::filesystem::path& file, const Job& job, Console& console) {
  if (!std::filesystem::exists(file)) return std::nullopt;
  try {
    JobResult result =
        in_context(job.name, [&] { return jobs::parse_checked(read_file(file, 1 << 30)).get<JobResult>(); });
    if (job.trial == 0) SavedModel::read(RunFiles{job.folder}.model(job.name));
    return result;
  } catch (const InputError&) {
    console.say(fmt::format("note: what was kept of {} is damaged, so it is trained again", job.name));
    return std::nullopt;
  }
}

}  // namespace

JobResult run_job(const Experiment& experiment, const Job& job, const JobControl& control) {
  const std::filesystem::path kept = RunFiles{job.folder}.work(job.name + ".result");
  if (std::optional<JobResult> earlier = earlier_result(kept, job, control.console)) return std::move(*earlier);
  if (control.stopping()) throw jobs::Interrupted();

  control.device.use_threads(control.threads());
  JobResult result{.job = job, .device = control.device.description(), .rank = control.rank};
  Supervisor supervisor(job, control);
  try {
    std::unique_ptr<Model> model = train_supervised(experiment, job, control, supervisor, result.report);
    result.seconds = supervisor.seconds();
    result.stopped = supervisor.stopped();
    const Hardware hardware{&control.device, control.threads()};
    if (job.trial == 0) {
      test_and_save(experiment, to_saved_model(experiment, job.settings, std::move(model)), hardware, result);
    } else {
      result.score = score_validation_part(experiment, job.settings, *model, hardware);
    }
  } catch (const Diverged& error) {
    result.failure = error.what();
  } catch (const InputError& error) {
    if (job.trial == 0) throw InputError("{}: {}", job.name, error.what());
    result.failure = error.what();
  }
  if (result.failure.empty() || job.trial != 0) write_file(kept, jobs::checked_line(result) + '\n');
  supervisor.remove_checkpoint();
  return result;
}

jobs::MakeWorker trainers(const Experiment& experiment, const Session& session) {
  return [&](const jobs::Slot& slot) -> jobs::Worker {
    return [&, device = std::shared_ptr(session.machine.open(slot.index))](const Json& job) -> Json {
      return run_job(experiment, job, {slot, *device, session.console});
    };
  };
}

std::pair<SavedModel, FitReport> train_in_memory(const Experiment& experiment, const Job& job,
                                                 const JobControl& control) {
  Supervisor supervisor(job, control);
  FitReport report;
  std::unique_ptr<Model> model = train_supervised(experiment, job, control, supervisor, report);
  return {to_saved_model(experiment, job.settings, std::move(model)), report};
}

void to_json(Json& json, const Job& job) {
  json = {{"name", job.name},   {"model", job.model},       {"settings", job.settings}, {"seed", job.seed},
          {"trial", job.trial}, {"hurdles", Json::array()}, {"folder", job.folder}};
  for (const Hurdle& hurdle : job.hurdles) json["hurdles"].push_back({hurdle.epoch, hurdle.loss});
}

void from_json(const Json& json, Job& job) {
  job = {json.at("name"),  json.at("model"), json.at("settings"), json.at("seed"), json.at("trial"), {},
         json.at("folder")};
  for (const Json& hurdle : json.at("hurdles")) job.hurdles.push_back({hurdle.at(0), hurdle.at(1)});
}

void to_json(Json& json, const JobResult& result) {
  const FitReport& report = result.report;
  json = {{"job", result.job},
          {"failure", result.failure},
          {"steps", report.steps},
          {"kept_epoch", report.kept_epoch},
          {"training_loss", report.training_loss},
          {"validation_loss", report.validation_loss},
          {"seconds", result.seconds},
          {"device", result.device},
          {"stopped", result.stopped},
          {"score", result.score},
          {"rank", result.rank},
          {"scores", result.scores}};
}

void from_json(const Json& json, JobResult& result) {
  result = {json.at("job"),
            json.at("failure"),
            {json.at("steps"), json.at("kept_epoch"), json.at("training_loss"), json.at("validation_loss")},
            json.at("seconds"),
            json.at("device"),
            json.at("stopped"),
            json.at("score"),
            json.at("rank"),
            json.at("scores")};
}

}  // namespace wattsplit::experiments
