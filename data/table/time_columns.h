#pragma once

#include <optional>

#include "data/table/layout.h"

namespace wattsplit::inline data {

/// Sets where the layout's time is, and how it is written, from its headers and first rows. `named` is the user's
/// choice of column.
void find_time_columns(Layout& layout, std::optional<std::size_t> named);

}  // namespace wattsplit::inline data
