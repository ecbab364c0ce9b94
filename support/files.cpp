#include "support/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>
#include <system_error>

#include "support/error.h"

namespace wattsplit {
namespace {

[[noreturn]] void fail_to_write(const std::filesystem::path& path) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (file.read(block.data(), block.size()) || file.gcount() > 0) {
    bytes.append(block.data(), file.gcount());
    if (bytes.size() > max_bytes) throw InputError("{}: longer than the limit of {} bytes", path.string(), max_bytes);
  }
  if (!file.eof()) throw InputError("{}: cannot read it: {}", path.string(), std::strerror(errno));
  return bytes;
}

AtomicFile::AtomicFile(const std::filesystem::path& path) : path_(path) {
  struct stat old{};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);  // Renaming over a device or a pipe would replace it.
  } else {
    path_ = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
    temporary_ = fmt::format("{}.{:08x}.partial", path_.string(), std::random_device()());
    descriptor_ =
        ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? old.st_mode & 0777 : 0666);
  }
  if (descriptor_ < 0) throw InputError("{}: cannot write there: {}", path.string(), std::strerror(errno));
}

AtomicFile::~AtomicFile() {
  ::close(descriptor_);
  ::unlink(temporary_.c_str());  // Already gone after a commit.
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0) fail_to_write(path_);
    bytes.remove_prefix(written);
  }
}

void AtomicFile::commit() {
  if (temporary_.empty()) return;
  if (::fsync(descriptor_) != 0 || ::rename(temporary_.c_str(), path_.c_str()) != 0) fail_to_write(path_);
  const int folder =
      ::open(path_.parent_path().c_str(), O_RDONLY | O_CLOEXEC);  // The new name must outlast a power cut too.
  ::fsync(folder);
  ::close(folder);
}

FolderLock::FolderLock(const std::filesystem::path& folder) {
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  descriptor_ = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0)
    throw InputError("{}: cannot make this folder: {}", folder.string(),
                     failure ? failure.message() : std::strerror(errno));
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  ::close(descriptor_);
  throw FolderInUse("{}: another process is running there", folder.string());
}

FolderLock::~FolderLock() { ::close(descriptor_); }

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace wattsplit
