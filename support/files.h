#pragma once

#include <atomic>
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
  /// Says what kind of file this is, in an extended attribute if the file system has those. Call it after the last
  /// write.
  void label(std::string_view kind);
  void commit();

  /// Removes the temporary files of all that are open. It is for a signal handler, which must then end the process.
  static void abandon_all();

 private:
  std::filesystem::path path_;
  std::string temporary_;
  int descriptor_ = -1;
  std::atomic<const char*>* listed_ = nullptr;  ///< Where abandon_all finds the temporary's name.
};

/// True if the file was given that label, and has not changed since.
bool has_label(const std::filesystem::path& path, std::string_view kind);

/// With those above it. Throws InputError if it is not there and cannot be made.
void make_folder(const std::filesystem::path& folder);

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
/// Makes the file if need be. The bytes are on the disk when this returns.
void append_to_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace wattsplit
