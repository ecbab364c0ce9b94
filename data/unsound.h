#pragma once

#include <string>
#include <vector>

#include "data/time/time.h"
#include "support/json_fwd.h"

namespace wattsplit::inline data {

/// The time from `start` up to `end`.
struct Stretch {
  Seconds start = 0;
  Seconds end = 0;

  Seconds length() const { return end - start; }
};

/// Stretches of one column that cannot be believed, all for one reason. They count as missing.
struct Unsound {
  std::string cause;    ///< For programs: "spike", "stalled", "dead", "frozen", "coarse", "code" or "no_input".
  std::string finding;  ///< Opens the note: the file, the column and what it shows.
  std::string advice;   ///< Closes it, if there is any.
  std::vector<Stretch> stretches;

  /// Stretches come in order of time. One that touches the last is merged with it.
  void add(Stretch stretch);
  std::string note() const;
};

/// A list with `cause`, `start` and `end` for each stretch.
Json unsound_json(const std::vector<Unsound>& all);

/// Adds `unsound` to the list and its note to the notes, unless it has no stretch.
void add_unsound(Unsound unsound, std::vector<Unsound>& all, std::vector<std::string>& notes);

}  // namespace wattsplit::inline data
