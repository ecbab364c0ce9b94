#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/source.h"
#include "data/table/layout.h"
#include "data/table/numbers.h"
#include "data/table/plain_rows.h"
#include "data/table/records.h"
#include "data/table/stamps.h"

namespace wattsplit::inline data {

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

  /// In place of `next`, as read_plain_rows. It gives 0 at once unless a long file's times are each one plain cell.
  std::size_t read_plain(const std::function<std::size_t(const PlainRows&)>& visit);

  /// The time cell, or the several cells that hold the time, joined.
  std::string_view time_text() const { return time_text_; }
  /// Null if the row's time cannot be read. The stamp lasts until the next call.
  const Stamp* stamp() {
    const Stamp* recalled = short_cut_.recall(time_text_);
    return recalled ? recalled : parse_and_remember_stamp();
  }
  std::string_view cell(std::size_t column) const { return records_.cell(column); }
  /// Those cells with ": " between them. It lasts until the next call.
  std::string_view joined(std::span<const std::size_t> columns);
  /// True if the header has been repeated just above this row.
  bool follows_header() const { return follows_header_; }
  /// NaN if the cell says that there is no reading.
  double number(std::size_t column) { return number_in(cell(column), column); }
  /// The same, for a part of that cell.
  double number_in(std::string_view text, std::size_t column) {
    double value = 0;
    const char mark = decimal_ ? static_cast<char>(*decimal_) : '\0';
    return parse_short_number(text, mark, value) ? value : parse_any_number(text, column);
  }
  /// Nothing until a cell has shown it.
  std::optional<DecimalMark> decimal() const { return decimal_; }
  std::size_t width() const { return records_.cells().size(); }
  /// Throws InputError if the row has more cells than the header, since they may then be in the wrong columns.
  void check_width() const;

  std::size_t line() const { return records_.line(); }
  std::string place() const { return records_.place(); }

 private:
  bool joins_time() const {
    return layout_.clock_column || layout_.date_parts > 0 || layout_.spans || !layout_.day_numbers.empty();
  }
  void join_time_text();
  void append_time_cell(std::size_t column);
  const Stamp* parse_and_remember_stamp();
  std::optional<Stamp> parse_any_stamp();
  double parse_any_number(std::string_view cell, std::size_t column);
  DateOrder search_date_order() const;
  DecimalMark search_decimal_mark(std::string_view cell) const;

  const Source& source_;
  const Layout& layout_;
  std::vector<std::size_t> columns_;
  RecordReader records_;
  std::string_view time_text_;
  std::string joined_time_;
  std::string joined_cells_;
  bool follows_header_ = false;
  std::optional<Stamp> stamp_;
  StampShortCut short_cut_;
  std::optional<DateOrder> date_order_;
  std::optional<DecimalMark> decimal_;
};

}  // namespace wattsplit::inline data
