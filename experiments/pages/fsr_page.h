#pragma once

#include "experiments/fsr/fsr_report.h"
#include "models/model.h"
#include "report/page.h"

namespace wattsplit::experiments {

/// The report of `wattsplit fsr`. `results` is what analyse_fsr gave.
report::Page fsr_page(const Spec& spec, const FsrInput& input, const Json& results);

/// The correlations over all days, which are `results`, and the components of one day within `rows`.
void add_fsr_overview(report::Page& page, const FsrInput& input, const std::string& weather, const Json& results,
                      const Rows& rows);

}  // namespace wattsplit::experiments
