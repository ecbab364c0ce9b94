#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/source.h"
#include "data/table/text_stream.h"

namespace wattsplit::inline data {

inline constexpr std::size_t kMaxLineBytes = 1 << 18;
inline constexpr std::size_t kMaxLines = 200'000'000;

/// Streams the rows of a CSV file through a buffer of fixed size. A space as the separator stands for a run of spaces.
class RecordReader {
 public:
  RecordReader(std::filesystem::path file, char separator);
  /// Reads `top`, which came from that file and must outlive the reader.
  RecordReader(std::filesystem::path file, char separator, std::string_view top, std::size_t first_line = 1);

  /// Moves to the next row that has a cell with something in it. False at the end of the file.
  bool next();

  /// Without their outer quotes and spaces. They last until `next` is called again.
  const std::vector<std::string_view>& cells() const { return cells_; }
  /// Empty if the row is too short to have it.
  std::string_view cell(std::size_t column) const { return column < cells_.size() ? cells_[column] : ""; }

  /// The line on which the row starts, counted from 1.
  std::size_t line() const { return line_; }
  /// "FILE, line N", to open a message.
  std::string place() const;

  // For a reader that works on many lines at once, in place of `next`:

  bool has_much_left() const { return bytes_ && !at_end_; }
  std::size_t next_line() const { return next_line_; }
  /// The whole lines within about the next `size` bytes, in `buffer`. It is all that is left at the end of the file.
  std::string_view take_lines(std::string& buffer, std::size_t size);
  /// `text` is the end of what was taken, and is to be read after all. What came before it was this many `lines`.
  void give_back(std::string_view text, std::size_t lines);

 private:
  /// The short cut for a row without quotes, which finds many cells' ends at once. False if it does not apply.
  bool split_plain_row();
  /// Splits the row at the front of `unread_`. False if it may go on past the buffer's end.
  bool split_row();
  void refill();
  void check_start();

  std::filesystem::path file_;
  char separator_;
  std::optional<TextStream> bytes_;
  std::vector<char> buffer_;
  std::string given_back_;
  std::string_view unread_;  ///< In one of those two.
  bool at_end_ = false;
  std::vector<std::string_view> cells_;
  std::size_t line_ = 0;
  std::size_t next_line_ = 1;
};

/// Of the lines that the source holds, or else of its file.
RecordReader records_of(const Source& source, char separator);

}  // namespace wattsplit::inline data
