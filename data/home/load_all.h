#pragma once

// A source as a plain table, for work outside wattsplit.

#include "data/source.h"
#include "data/table/table.h"

namespace wattsplit::inline data {

struct NamedTable {
  std::vector<std::string> names;
  Table table;  ///< With power, a row for each step, in mean watts. With weather alone, its rows as they were taken.
  std::string zone;
  bool converted = false;  ///< Some of the power had another unit in the file.
  std::vector<std::string> notes;
};

/// The columns of the home's one source. If it lists none, then all that have readings, under their headers; a unit in
/// one of those is rewritten, so that "Power (kW)" becomes "Power (W)". Throws InputError on bad input.
NamedTable load_all(Home home);

}  // namespace wattsplit::inline data
