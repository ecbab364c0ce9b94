#pragma once

// Where a report goes that nobody named a place for. No file is ever replaced, but one that is already this very page
// will do.

#include <filesystem>

#include "report/page.h"

namespace wattsplit::experiments {

/// In the first of runs/NAME, runs/NAME-2 and so on that can be had.
std::filesystem::path write_report_in_runs(const report::Page& page, const std::string& name);

}  // namespace wattsplit::experiments
