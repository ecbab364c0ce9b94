#pragma once

// The fast lane through a large file. Nearly all of its rows are plain: a stamp and short numbers, with no quotes or
// spaces. Blocks of such rows are parsed on other threads while this one works on the rows before. The lane decides
// nothing: at the first row that is not plain it ends, and RowReader goes on from there.

#include <functional>
#include <span>

#include "data/table/layout.h"
#include "data/table/records.h"

namespace wattsplit::inline data {

/// What the rows so far have shown of a table.
struct PlainForm {
  const Layout* layout = nullptr;
  std::vector<std::size_t> number_columns;
  std::optional<DateOrder> date_order;
  std::optional<DecimalMark> decimal;
};

/// Consecutive lines of a file.
struct PlainRows {
  std::size_t first_line = 0;
  std::span<Seconds> clocks;                     ///< As in Stamp. The visitor may overwrite them.
  std::optional<Seconds> utc_offset;             ///< The same in all.
  std::vector<std::span<const double>> columns;  ///< For each of the form's number columns.
};

/// Hands `visit` the plain rows that come next, a block at a time, and gives their count. `visit` says how many it
/// took, and the lane ends if that is not all. The records go on after the last row that was taken.
std::size_t read_plain_rows(RecordReader& records, const PlainForm& form,
                            const std::function<std::size_t(const PlainRows&)>& visit);

}  // namespace wattsplit::inline data
