#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/error.h"

namespace wattsplit {

/// The whole file. Throws InputError if it cannot be read or is longer than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Writes a file whole or not at all: the bytes go to a temporary neighbour, which `commit` renames into place.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

 private:
  std::filesystem::path path_;
  std::string temporary_;
  int descriptor_ = -1;
};

/// Makes a folder if need be, and holds it against other processes until this one ends, however it ends.
class FolderLock {
 public:
  /// Throws FolderInUse if another process holds it, and InputError if it cannot be made.
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_ = -1;
};

class FolderInUse : public InputError {
 public:
  using InputError::InputError;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace wattsplit
