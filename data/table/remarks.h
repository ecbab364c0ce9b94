#pragma once

// What a table says of its columns outside their own headers: in its title, in its cells, or in other columns.

#include "data/table/table_file.h"

namespace wattsplit::inline data {

/// Before the long form is looked for: the zone, twin headers, meters' numbers, and units within cells.
void heed_columns(TableFile& file);

/// After that, for what is still open: the unit and the direction that the title gives, and tariffs that take turns.
void heed_title(TableFile& file);

}  // namespace wattsplit::inline data
