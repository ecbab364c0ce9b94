#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace wattsplit::inline downloads {

/// A download in the making, which outlives the process: the bytes so far in NAME.partial, and the server's name for
/// their version in NAME.partial.version. Both belong to whoever holds the lock.
class PartialFile {
 public:
  explicit PartialFile(const std::filesystem::path& destination);
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  /// Leaves the bytes for a later run, and nothing if there are none.
  ~PartialFile();

  /// False while another process or thread has the file. The kernel holds the lock, so a crash leaves none behind.
  /// The other members may be used once this has succeeded.
  bool try_lock();

  const std::filesystem::path& path() const { return path_; }
  std::int64_t size() const { return size_; }
  /// Empty if unknown.
  std::string version() const;

  /// Drops the bytes. Those that follow are of `version`.
  void restart(const std::string& version = "");
  void append(std::string_view bytes);
  /// Gives the file its real name. False if something has taken that name; it is left as it is.
  bool publish();

 private:
  std::filesystem::path destination_;
  std::filesystem::path path_;
  std::filesystem::path version_path_;
  int descriptor_ = -1;
  bool owns_path_ = false;
  std::int64_t size_ = 0;
};

}  // namespace wattsplit::inline downloads
