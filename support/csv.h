#pragma once

#include <string>

namespace wattsplit {

/// Quoted if it has to be. Text that a spreadsheet would take for a formula gets a ' in front, and so stays text.
std::string csv_text(const std::string& text);

}  // namespace wattsplit
