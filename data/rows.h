#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/layout.h"
#include "data/records.h"
#include "data/source.h"
#include "data/stamps.h"

namespace wattsplit {

/// Reads the stamps and numbers in the rows below a header.
///
/// A cell such as 01/02/2024 or 1,234 can be read in two ways. At the first such cell, unless the source settles the
/// matter, the reader searches the file for one that can be read in only one way, and refuses the file if there is
/// none.
class RowReader {
 public:
  /// `columns` are those from which numbers will be read. The source and the layout must outlive the reader.
  RowReader(const Source& source, const Layout& layout, std::vector<std::size_t> columns);

  /// Moves to the next row, passing over empty rows, comments and repeats of the header. False at the end of the file.
  bool next();

  /// The time cell, with the time of day after it if that has its own column.
  std::string_view time_text() const { return time_text_; }
  /// Nothing if the row's time cannot be read.
  std::optional<Stamp> stamp();
  /// NaN if the cell says that there is no reading.
  float number(std::size_t column);
  /// Throws InputError if the row has more cells than the header, since they may then be in the wrong columns.
  void check_width() const;

  std::string place() const { return records_.place(); }

 private:
  DateOrder search_date_order() const;
  DecimalMark search_decimal_mark(std::string_view cell) const;

  const Source& source_;
  const Layout& layout_;
  std::vector<std::size_t> columns_;
  RecordReader records_;
  std::string_view time_text_;
  std::string date_and_clock_;
  std::optional<DateOrder> date_order_;
  std::optional<DecimalMark> decimal_;
};

}  // namespace wattsplit
