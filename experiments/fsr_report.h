#pragma once

#include "experiments/spec.h"
#include "support/console.h"

namespace wattsplit {

/// FSR of the first home's mains against each of its weather columns. With a `day`, that day's components,
/// correlations and reconstructions; without, their means over all days. docs/formats.md has the keys.
Json analyse_fsr(const Spec& spec, std::optional<Day> day, Console& console);

std::string format_fsr(const Json& report);

}  // namespace wattsplit
