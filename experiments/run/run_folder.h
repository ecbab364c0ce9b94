#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "support/jobs/folder.h"
#include "support/json_fwd.h"

namespace wattsplit::experiments {

/// What a training's files are called.
inline std::string job_name(const std::string& model, int seed) { return model + "-" + std::to_string(seed); }

/// Where things lie in a run's folder.
struct RunFiles {
  std::filesystem::path root;

  /// The default folders: runs/NAME for `n` = 1, then runs/NAME-2 and so on.
  static RunFiles in_runs(const std::string& name, int n);

  std::filesystem::path spec() const { return root / "spec.json"; }
  /// Written last, so it marks a finished run.
  std::filesystem::path metrics() const { return root / "metrics.json"; }
  std::filesystem::path report() const { return root / "report.html"; }
  std::filesystem::path trials() const { return root / "trials.jsonl"; }
  std::filesystem::path best() const { return root / "best.json"; }
  std::filesystem::path model(const std::string& job) const { return root / "models" / (job + ".safetensors"); }
  std::filesystem::path predictions(const std::string& job) const { return root / "predictions" / (job + ".csv"); }
  /// Checkpoints and the results of single trainings, kept until the run finishes.
  std::filesystem::path work(const std::string& name = "") const { return root / "work" / name; }

  /// The metrics, if the folder holds this very `work` (see RunFolder), finished.
  std::optional<Json> metrics_of(const Json& work) const;
  /// True if it holds a run that Spec::by_first_rules repeats.
  bool follows_first_rules() const;
};

/// One process's hold on a run's folder. A finished run is never touched.
class RunFolder : public RunFiles, public jobs::ResumableFolder {
 public:
  /// `work` says what is to be done: the command, the complete spec and the data's checksums. Throws InputError if
  /// `path` is in use, or holds anything else.
  RunFolder(const std::filesystem::path& path, const Json& work);
  /// The first of runs/NAME, runs/NAME-2 and so on that can be had.
  static std::unique_ptr<RunFolder> next_free(const std::string& name, const Json& work);

  /// A run that failed before it made anything leaves nothing behind, so the folder can be used again.
  ~RunFolder();

  void finish(const Json& results) const;
};

}  // namespace wattsplit::experiments
