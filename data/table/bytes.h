#pragma once

// Finding and reading files, with archives taken for folders: "export.zip/2024/power.csv" is a path like any other.

#include <cstddef>
#include <filesystem>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

struct archive;

namespace wattsplit::inline data {

inline constexpr std::size_t kMaxFileBytes = std::size_t{16} << 30;  ///< After unpacking.
inline constexpr std::size_t kMaxFiles = 20'000;                     ///< In a folder or an archive.
/// Readings shrink 5 to 50 times when packed. Past its first 64 MiB, a file that shrank more than this is refused.
inline constexpr std::size_t kMaxPackingRatio = 250;

/// The bytes of one file: plain, compressed (gzip, bzip2, xz, zstd) or inside an archive (zip, 7z, tar).
class ByteStream {
 public:
  explicit ByteStream(std::filesystem::path file);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;

  /// Fills the front of `buffer` and gives the count, which is 0 only at the end of the file.
  std::size_t read(std::span<char> buffer);

  /// False if it is a member of an archive.
  bool is_whole_file() const;

 private:
  std::size_t unpack(std::span<char> buffer);

  std::filesystem::path file_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::size_t bytes_read_ = 0;

  // Unpacking costs nearly as much as parsing, so another thread unpacks a long file's next block meanwhile.
  bool packed_ = false;
  std::vector<char> block_;
  std::vector<char> next_block_;
  std::span<const char> unread_;
  std::future<std::size_t> next_size_;  ///< Last, so that the thread ends before what it uses does.
};

/// The archive that a path leads into, or else the path itself.
std::filesystem::path file_on_disk(const std::filesystem::path& path);

/// True of a zip file that is a workbook of Excel's, and so one file and not a folder.
bool is_workbook(const std::filesystem::path& file);

/// The files that a path stands for, in order of name: itself, those that its wildcards match, or all that lie in the
/// folder or archive. Hidden files are left out. Throws InputError if there are none.
std::vector<std::filesystem::path> find_files(const std::filesystem::path& path);

}  // namespace wattsplit::inline data
