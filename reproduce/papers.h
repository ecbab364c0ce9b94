#pragma once

// The JSON that describes each paper: its experiments, and its published tables, figures and claims. The files of
// experiments/papers are compiled in; docs/reproduction-specs.md has their grammar.

#include <filesystem>
#include <optional>

#include "support/json.h"

namespace wattsplit::reproduce {

struct Paper {
  int number = 1;
  std::optional<std::filesystem::path> folder;  ///< A copy of experiments/papers to read instead.

  /// "paper_1"
  std::string name() const;
  /// published.json
  Json published() const;
  /// The file NAME.json, laid over the experiment that it `extends`.
  Json experiment(const std::string& name) const;
};

/// `outer` with the keys of `inner` on top. A table's rows and columns, a figure's panels and a claim's cases inherit
/// so.
Json merged(Json outer, const Json& inner);

}  // namespace wattsplit::reproduce
