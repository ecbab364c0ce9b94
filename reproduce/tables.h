#pragma once

#include "report/table.h"
#include "reproduce/study.h"

namespace wattsplit::reproduce {

/// A paper's table, with our values beside the published ones.
struct FilledTable {
  report::Table for_people;    ///< Laid out as in the paper: a line as published, and below it one of ours.
  report::Table for_programs;  ///< A row for each value, with its data, step and budget.
};

/// `table` is one of the `tables` in published.json.
FilledTable fill_table(const Json& table, const Studies& studies);

}  // namespace wattsplit::reproduce
