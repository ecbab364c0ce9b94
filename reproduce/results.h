#pragma once

#include "reproduce/study.h"

namespace wattsplit::reproduce {

/// Writes a paper's tables, figures, verdicts and report into `folder`. Returns the tables and verdicts as plain text.
std::string write_results(const Json& published, const Studies& studies, const std::filesystem::path& folder);

}  // namespace wattsplit::reproduce
