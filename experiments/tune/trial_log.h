#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "support/json.h"

namespace wattsplit::experiments {

struct Trial {
  int number = 0;  ///< From 1, over all the models of a search.
  std::string model;
  Json params;
  /// "complete"; "stopped" at a hurdle; "not_repeated", as its first score was poor; or "failed", with `error`.
  std::string status;
  std::string error;
  std::vector<double> scores;  ///< Of each repeat that was trained.
  std::vector<float> curve;    ///< The first repeat's validation loss at each epoch.
  int64_t steps = 0;
  double seconds = 0;
  int rank = 0;  ///< The MPI rank that trained the first repeat.

  /// The mean of `scores`; NaN if it failed.
  double score() const;
};

/// trials.jsonl: a line for each finished trial.
class TrialLog {
 public:
  /// Reads the file if there is one. A last line that was cut off in mid-write is dropped. Throws InputError if
  /// any other is damaged or doubled.
  explicit TrialLog(std::filesystem::path file);

  const std::vector<Trial>& trials() const { return trials_; }
  /// The trial is on the disk when this returns.
  void add(Trial trial);

 private:
  std::filesystem::path file_;
  std::vector<Trial> trials_;
};

}  // namespace wattsplit::experiments
