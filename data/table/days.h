#pragma once

// What only whole days show of a table's times.

#include "data/table/table_file.h"

namespace wattsplit::inline data {

/// Skims the file, if its first rows give a reason to. Finds how the periods of a day are numbered, and whether stamps
/// end their intervals, as in a day that runs from 00:15 to 24:00.
void study_days(TableFile& file, std::string_view top);

}  // namespace wattsplit::inline data
