#pragma once

// The long form: a row for each meter and time, with the meter's name in a column.

#include "data/table/table_file.h"

namespace wattsplit::inline data {

inline constexpr std::size_t kMaxSeries = 1000;

/// If the file is in the long form, skims it for the names of its series and makes those its channels. In either form,
/// takes the units from a column of units, if there is one.
void find_series(TableFile& file);

}  // namespace wattsplit::inline data
