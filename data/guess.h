#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/source.h"

namespace wattsplit::inline data {

struct GuessedHome {
  Home home;                         ///< With one source and a step. The names below are its columns'.
  std::string mains = "mains";       ///< Always this.
  std::vector<std::string> targets;  ///< Empty if the file has no sub-meter.
  std::vector<std::string> weather;
  std::vector<std::string> notes;  ///< What was guessed, and from what, a sentence each.
};

/// Reads the source, which needs only its `file`, and sorts its columns into mains, sub-meters and weather. Its other
/// settings are kept. `timezone` becomes the home's, and `mains` gives the headers to sum where the file leaves doubt.
/// Throws InputError on bad input, or if there is no sound mains.
GuessedHome guess_home(Source source, const std::optional<std::string>& timezone = {},
                       const std::vector<std::string>& mains = {});

}  // namespace wattsplit::inline data
