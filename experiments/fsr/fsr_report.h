#pragma once

#include "experiments/spec/spec.h"
#include "fsr/components.h"
#include "support/console.h"
#include "support/text_table.h"

namespace wattsplit::experiments {

/// A home's mains, and the weather columns to set it against.
struct FsrInput {
  Frame frame;
  Names weather;
  fsr::Settings settings;
};

/// The spec's first home, with the weather that its models use, or else with all. Notes go to the console.
FsrInput load_fsr_input(const Spec& spec, Console& console);

/// With a `day`, that day's components, correlations and reconstructions; without, their means over all days.
/// docs/formats.md has the keys.
Json analyse_fsr(const FsrInput& input, std::optional<Day> day);

/// A row for each component, under a header.
TextRows fsr_rows(const Json& report, const std::string& weather);
std::string format_fsr(const Json& report);

}  // namespace wattsplit::experiments
