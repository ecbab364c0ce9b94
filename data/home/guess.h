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
/// settings are kept. `timezone` becomes the home's. Throws InputError on bad input, or if no column holds power.
GuessedHome guess_home(const Source& source, const std::optional<std::string>& timezone = {});

struct GuessedMains {
  std::vector<std::string> headers;     ///< Their sum is the mains.
  std::optional<std::string> timezone;  ///< As given, or else where the format says that the readings were taken.
  std::vector<std::string> notes;       ///< What was taken, and what to beware of.
};

/// The mains of a file about which nothing is known, if the file leaves no doubt: the columns that its format or their
/// names mark as the whole, or else its only meter. `taken` are headers that hold something else. Throws InputError,
/// naming the candidates, if there is doubt.
GuessedMains guess_mains(const Source& source, const std::optional<std::string>& timezone = {},
                         const std::vector<std::string>& taken = {});

}  // namespace wattsplit::inline data
