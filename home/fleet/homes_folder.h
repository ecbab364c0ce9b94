#pragma once

// The folder that a command writes for many homes. docs/predict.md has its files.

#include <map>

#include "support/jobs/folder.h"
#include "support/json.h"
#include "support/names.h"

namespace wattsplit::home {

struct HomeOutcome {
  std::string name;
  std::string stamp;              ///< Changes when the home's files do.
  std::string error;              ///< Empty if it was done.
  Json results = Json::object();  ///< With "notes", a list of sentences.

  Json json() const;
  static HomeOutcome from(const Json& json);
};

/// The summary's columns between a home's status and its notes.
struct SummaryForm {
  Names headers;
  std::function<Names(const Json& results)> cells;
};

/// One process's hold on the folder.
class HomesFolder : jobs::ResumableFolder {
 public:
  /// `work` says what is done to each home. Throws InputError if the folder is in use, or holds anything else.
  HomesFolder(const std::filesystem::path& root, const Json& work);

  static std::filesystem::path prediction_file(const std::filesystem::path& root, const std::string& home);

  /// The latest, also from an earlier command; null if there is none.
  const HomeOutcome* outcome_of(const std::string& home) const;
  /// It outlasts a kill once this returns. A home that failed loses any predictions from before.
  void add(HomeOutcome outcome);
  /// A row for each of the outcomes.
  void write_summary(const SummaryForm& form) const;

 private:
  std::filesystem::path root_;
  std::map<std::string, HomeOutcome> outcomes_;
};

}  // namespace wattsplit::home
