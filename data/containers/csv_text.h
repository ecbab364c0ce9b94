#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace wattsplit::inline data {

/// Enough for ten years by the minute, with a few columns.
inline constexpr std::size_t kMaxConvertedBytes = std::size_t{256} << 20;

/// A table that is being written into memory, cell by cell.
class CsvText {
 public:
  /// `file` opens the message about the limit.
  explicit CsvText(std::filesystem::path file, char separator = ',') : file_(std::move(file)), separator_(separator) {}

  void cell(std::string_view text);
  void end_row();
  template <class... Cells>
  void row(const Cells&... cells) {
    (cell(cells), ...);
    end_row();
  }

  std::string text;

 private:
  std::filesystem::path file_;
  char separator_;
  bool opens_row_ = true;
};

}  // namespace wattsplit::inline data
