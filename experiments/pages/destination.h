#pragma once

// Where a report goes that has no run's folder. No file is ever replaced, but one that is already this very page will
// do.

#include <filesystem>

#include "report/page.h"

namespace wattsplit {

/// `out` is a folder for report.html, or a name that ends in .html. Throws InputError if that holds anything else.
std::filesystem::path write_report_to(const report::Page& page, const std::filesystem::path& out);

/// In the first of runs/NAME, runs/NAME-2 and so on that can be had.
std::filesystem::path write_report_in_runs(const report::Page& page, const std::string& name);

}  // namespace wattsplit
