#pragma once

// Rebuilding the papers' tables and figures, and judging their claims.

#include <filesystem>
#include <functional>

#include "models/session.h"

namespace wattsplit::reproduce {

struct Request {
  std::vector<int> papers;
  std::filesystem::path data_dir;
  std::filesystem::path out;
  std::string budget = "quick";  ///< Or "paper".
  std::optional<std::filesystem::path> specs;
  bool estimate_only = false;
};

/// Trains what `out` does not hold yet, and writes a folder for each paper. Its tables and verdicts also go to `print`.
/// If data was found but is faulty, the rest is finished first, and then this throws InputError.
void reproduce_papers(const Request& request, const Session& session,
                      const std::function<void(std::string_view)>& print);

}  // namespace wattsplit::reproduce
