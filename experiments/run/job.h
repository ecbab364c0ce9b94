#pragma once

// One training of one model with one seed: the unit of work that threads, GPUs and MPI ranks share out.

#include <functional>

#include "experiments/run/experiment.h"
#include "experiments/run/run_folder.h"
#include "models/saved_model.h"
#include "models/session.h"

namespace wattsplit::experiments {

/// A training stops if, after `epoch` epochs, its lowest validation loss so far is above `loss`.
struct Hurdle {
  int epoch;
  double loss;
};

struct Job {
  std::string name;  ///< Unique within a run; its files are named after it.
  std::string model;
  Json settings;
  int seed = 0;
  int trial = 0;  ///< Not 0 for a search's trial, which is scored on the validation part and never sees the test part.
  std::vector<Hurdle> hurdles;
  std::string folder;
};

struct JobResult {
  Job job;
  std::string failure;  ///< Why there is no model, if the training diverged or a trial's settings do not fit together.
  FitReport report;
  double seconds = 0;  ///< Of training, with its validation.
  std::string device;
  bool stopped = false;  ///< By a hurdle.
  double score = 0;      ///< A trial's.
  int rank = 0;          ///< The MPI rank that ran it.
  Json scores;           ///< Otherwise: the metrics of each target.
};

void to_json(Json& json, const Job& job);
void from_json(const Json& json, Job& job);
void to_json(Json& json, const JobResult& result);
void from_json(const Json& json, JobResult& result);

/// Where a job runs.
struct JobControl : jobs::Slot {
  Device& device;
  Console& console;
};

/// Trains, scores, and writes the job's files. Its result is kept in the run's folder and a long training leaves
/// checkpoints there, so a second call goes on from where the first ended. Throws Interrupted when told to stop.
JobResult run_job(const Experiment& experiment, const Job& job, const JobControl& control);

/// For a scheduler: workers that take a Job and give its JobResult. The arguments must outlive them.
jobs::MakeWorker trainers(const Experiment& experiment, const Session& session);

/// Only trains a job that has no `folder`, and writes nothing. Throws Diverged too.
std::pair<SavedModel, FitReport> train_in_memory(const Experiment& experiment, const Job& job,
                                                 const JobControl& control);

}  // namespace wattsplit::experiments
