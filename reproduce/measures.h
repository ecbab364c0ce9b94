#pragma once

// What a table's cell asks for. docs/reproduction-specs.md lists each `measure` with its keys.

#include "reproduce/study.h"

namespace wattsplit::reproduce {

/// Empty if the study's data lacks what is asked for, such as the load. NaN where it is undefined.
BySeed measure(const Study& study, const Json& query);

/// What one update of a network took.
BySeed seconds_per_step(const Study& study, const std::string& model);

}  // namespace wattsplit::reproduce
