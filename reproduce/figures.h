#pragma once

#include "report/chart.h"
#include "reproduce/study.h"

namespace wattsplit::reproduce {

/// `figure` is one of the `figures` in published.json. A panel without data is left out, and the caption says why.
report::Figure draw_figure(const Json& figure, const Studies& studies);

}  // namespace wattsplit::reproduce
