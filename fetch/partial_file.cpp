#include "fetch/partial_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "fetch/fetch.h"
#include "support/error.h"
#include "support/files.h"

namespace wattsplit::inline downloads {
namespace {

[[noreturn]] void fail_to(std::string_view action, const std::filesystem::path& path) {
  throw FetchError(fmt::format("cannot {} {}: {}", action, path.string(), std::strerror(errno)));
}

/// False if `to` exists.
bool rename_unless_taken(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  if (errno == EEXIST) return false;
  if (errno != EINVAL && errno != ENOSYS) fail_to("rename", from);
  // Some file systems, NFS among them, cannot look and rename in one step.
  if (std::filesystem::exists(std::filesystem::symlink_status(to))) return false;
  if (::rename(from.c_str(), to.c_str()) != 0) fail_to("rename", from);
  return true;
}

}  // namespace

PartialFile::PartialFile(const std::filesystem::path& destination)
    : destination_(destination), path_(destination.string() + ".partial"), version_path_(path_.string() + ".version") {}

PartialFile::~PartialFile() {
  if (owns_path_ && size_ == 0) {
    ::unlink(version_path_.c_str());
    ::unlink(path_.c_str());
  }
  if (descriptor_ >= 0) ::close(descriptor_);
}

bool PartialFile::try_lock() {
  while (true) {
    if (descriptor_ >= 0) ::close(descriptor_);
    // Through a link, a restart would empty some other file.
    descriptor_ = ::open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor_ < 0) throw InputError("{}: cannot write there: {}", path_.string(), std::strerror(errno));
    if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
      if (errno == EWOULDBLOCK) return false;
      fail_to("lock", path_);
    }
    struct stat locked{};
    struct stat named{};
    if (::fstat(descriptor_, &locked) != 0) fail_to("examine", path_);
    if (!S_ISREG(locked.st_mode)) throw InputError("{}: not a plain file; move it away", path_.string());
    // The last holder may have renamed or removed the file between our opening and our locking it.
    if (::lstat(path_.c_str(), &named) != 0 || named.st_ino != locked.st_ino) continue;
    size_ = locked.st_size;
    owns_path_ = true;
    return true;
  }
}

std::string PartialFile::version() const {
  std::ifstream file(version_path_);
  std::string line;
  std::getline(file, line);
  return line;
}

void PartialFile::restart(const std::string& version) {
  // In this order, a crash never leaves old bytes under a new version.
  if (::ftruncate(descriptor_, 0) != 0 || ::fsync(descriptor_) != 0) fail_to("write", path_);
  size_ = 0;
  ::unlink(version_path_.c_str());
  if (!version.empty()) write_file(version_path_, version);
}

void PartialFile::append(std::string_view bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = ::write(descriptor_, bytes.data() + done, bytes.size() - done);
    if (count < 0) fail_to("write", path_);
    done += count;
    size_ += count;
  }
}

bool PartialFile::publish() {
  if (::fsync(descriptor_) != 0) fail_to("write", path_);
  ::unlink(version_path_.c_str());  // Now, because the lock goes with the name.
  owns_path_ = !rename_unless_taken(path_, destination_);
  return !owns_path_;
}

}  // namespace wattsplit::inline downloads
