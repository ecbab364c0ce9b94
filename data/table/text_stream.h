#pragma once

#include <iconv.h>

#include <memory>
#include <optional>
#include <string>

#include "data/table/bytes.h"

namespace wattsplit::inline data {

/// A file's text as UTF-8, also if it was saved as UTF-16 or Latin-1. A file that is no text comes as it is.
class TextStream {
 public:
  explicit TextStream(const std::filesystem::path& file);

  /// Fills the front of `buffer` and gives the count, which is 0 only at the end of the file.
  std::size_t read(std::span<char> buffer);
  /// Fewer only at the end of the file.
  std::string read_up_to(std::size_t size);
  /// The whole lines within the next `size` bytes.
  std::string read_lines(std::size_t size);

  bool is_whole_file() const { return bytes_.is_whole_file(); }

 private:
  using Converter = std::unique_ptr<void, int (*)(iconv_t)>;

  /// Adds a block to `raw_`. False at the end of the file.
  bool read_block();
  void convert();

  std::filesystem::path file_;
  ByteStream bytes_;
  Converter converter_{nullptr, iconv_close};
  std::string raw_;
  std::string text_;
  std::size_t given_ = 0;  ///< Of `text_`.
};

/// The whole lines within the first `size` bytes.
std::string read_top(const std::filesystem::path& file, std::size_t size);
/// The same, but nothing unless the path is one file on the disk, and no archive.
std::optional<std::string> read_top_of_single_file(const std::filesystem::path& path, std::size_t size);
/// Nothing if it is longer than `most` bytes.
std::optional<std::string> read_whole(const std::filesystem::path& file, std::size_t most);

}  // namespace wattsplit::inline data
