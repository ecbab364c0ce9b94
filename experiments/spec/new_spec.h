#pragma once

#include "data/guess.h"
#include "support/json_fwd.h"

namespace wattsplit::experiments {

/// A spec that runs as it stands, for a file whose columns were guessed. `source` has the keys that the user gave,
/// `file` among them, as the spec is to have them.
Json new_spec(const GuessedHome& guess, Json source);

}  // namespace wattsplit::experiments
