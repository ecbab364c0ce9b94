#pragma once

#include "report/chart.h"
#include "support/json_fwd.h"

namespace wattsplit::report {

/// The figure as the page's scripts read it, each chart thinned to `most_points`. Bars are never thinned.
Json figure_json(const Figure& figure, std::size_t most_points);

/// About how many values that holds.
std::size_t count_values(const Figure& figure, std::size_t most_points);

}  // namespace wattsplit::report
