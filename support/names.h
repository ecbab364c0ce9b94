#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wattsplit {

using Names = std::vector<std::string>;

/// The candidate that is fewest edits away from `name`, whatever the letter case; empty if there are no candidates.
std::string nearest_name(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace wattsplit
