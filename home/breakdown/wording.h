#pragma once

// A breakdown for people and for programs.

#include "home/breakdown/breakdown.h"
#include "support/json_fwd.h"
#include "support/text_table.h"

namespace wattsplit::home {

/// "Water heating", "Car".
std::string label_of(const LoadTotal& load);
/// With no more digits than the load's interval supports.
double rounded(double kwh, const LoadTotal& load);

/// The places in `loads` of those that got any energy: the largest first, and `other` last.
std::vector<std::size_t> loads_by_size(const Breakdown& breakdown);

/// The finding, in a sentence or two.
std::string headline(const Breakdown& breakdown);
/// A row for each of those loads, and their sum, under a header.
TextRows breakdown_rows(const Breakdown& breakdown);
/// What was looked for and not found, and what the step is too long for.
Names remarks_on(const Breakdown& breakdown);

/// `consumed_kwh`, `loads`, `solar` and `cost`. `with_evidence` adds what the calibration was applied to.
Json breakdown_json(const Breakdown& breakdown, bool with_evidence);
Json load_json(const LoadTotal& load, bool with_evidence = false);

}  // namespace wattsplit::home
