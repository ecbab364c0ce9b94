#pragma once

// The folder that `predict --homes` writes. docs/predict.md has its files.

#include <fstream>
#include <map>

#include "apply/energy.h"
#include "support/files.h"

namespace wattsplit {

struct HomeOutcome {
  std::string name;
  std::string stamp;  ///< Changes when the home's files do.
  std::string error;  ///< Empty if it was done.
  Energy energy;
  Names notes;

  Json json() const;
  static HomeOutcome from(const Json& json);
};

/// One process's hold on the folder. It is new, or holds this same work: so nothing else is ever overwritten, and the
/// same command goes on after a kill.
class HomesFolder {
 public:
  /// `work` says what is done to each home. Throws InputError if the folder is in use, or holds anything else.
  HomesFolder(std::filesystem::path root, const Json& work);

  static std::filesystem::path prediction_file(const std::filesystem::path& root, const std::string& home) {
    return root / "predictions" / (home + ".csv");
  }

  /// The latest for each home, earlier commands' too.
  const std::map<std::string, HomeOutcome>& outcomes() const { return outcomes_; }
  /// It outlasts a kill once this returns.
  void add(HomeOutcome outcome);
  /// A row for each of the outcomes.
  void write_summary(const EnergyLabels& labels) const;

 private:
  void claim(const Json& work);

  std::filesystem::path root_;
  FolderLock lock_;
  std::ofstream log_;
  std::map<std::string, HomeOutcome> outcomes_;
};

}  // namespace wattsplit
