#pragma once

#include "data/inspect.h"
#include "support/json_fwd.h"

namespace wattsplit::home {

/// docs/formats.md has the keys.
Json inspection_json(const Inspection& inspection);
std::string format_inspection(const Inspection& inspection);

}  // namespace wattsplit::home
