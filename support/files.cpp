#include "support/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>

#include "support/error.h"

namespace wattsplit {
namespace {

[[noreturn]] void fail_to_write(const std::filesystem::path& path) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

void write_all(int descriptor, std::string_view bytes, const std::filesystem::path& path) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0) fail_to_write(path);
    bytes.remove_prefix(written);
  }
}

/// The names of the temporary files. A signal handler may take no lock, so they are in places of their own.
std::array<std::atomic<const char*>, 2048> temporaries;

std::atomic<const char*>* list_temporary(const char* name) {
  for (std::atomic<const char*>& place : temporaries) {
    if (const char* none = nullptr; place.compare_exchange_strong(none, name)) return &place;
  }
  return nullptr;
}

constexpr const char* kLabelAttribute = "user.wattsplit";

/// An attribute outlasts an edit in place, so it also holds what an edit changes.
std::string label_text(std::string_view kind, const struct stat& file) {
  return fmt::format("{} {} {}.{}", kind, file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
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
    listed_ = list_temporary(temporary_.c_str());
    descriptor_ =
        ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? old.st_mode & 0777 : 0666);
  }
  if (descriptor_ >= 0) return;
  if (listed_ != nullptr) *listed_ = nullptr;
  throw InputError("{}: cannot write there: {}", path.string(), std::strerror(errno));
}

AtomicFile::~AtomicFile() {
  ::close(descriptor_);
  ::unlink(temporary_.c_str());  // Already gone after a commit.
  // If a signal handler has taken the name, that must last until the handler has ended the process.
  if (listed_ == nullptr || listed_->exchange(nullptr) != nullptr) return;
  for (;;) ::pause();
}

void AtomicFile::abandon_all() {
  for (std::atomic<const char*>& place : temporaries) {
    if (const char* name = place.exchange(nullptr)) ::unlink(name);
  }
}

void AtomicFile::write(std::string_view bytes) { write_all(descriptor_, bytes, path_); }

void AtomicFile::label(std::string_view kind) {
  struct stat file{};
  if (temporary_.empty() || ::fstat(descriptor_, &file) != 0) return;
  const std::string text = label_text(kind, file);
  ::fsetxattr(descriptor_, kLabelAttribute, text.data(), text.size(), 0);
}

bool has_label(const std::filesystem::path& path, std::string_view kind) {
  struct stat file{};
  std::array<char, 128> text{};
  return ::stat(path.c_str(), &file) == 0 &&
         ::getxattr(path.c_str(), kLabelAttribute, text.data(), text.size() - 1) > 0 &&
         text.data() == label_text(kind, file);
}

void AtomicFile::commit() {
  if (temporary_.empty()) return;
  if (::fsync(descriptor_) != 0 || ::rename(temporary_.c_str(), path_.c_str()) != 0) fail_to_write(path_);
  const int folder =
      ::open(path_.parent_path().c_str(), O_RDONLY | O_CLOEXEC);  // The new name must outlast a power cut too.
  ::fsync(folder);
  ::close(folder);
}

void make_folder(const std::filesystem::path& folder) {
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  // Another process may have made it meanwhile.
  if (std::error_code ignored; failure && !std::filesystem::is_directory(folder, ignored))
    throw InputError("{}: cannot make this folder: {}", folder.string(), failure.message());
}

FolderLock::FolderLock(const std::filesystem::path& folder) {
  make_folder(folder);
  descriptor_ = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0) throw InputError("{}: cannot open this folder: {}", folder.string(), std::strerror(errno));
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  ::close(descriptor_);
  throw FolderInUse("{}: another process is running there", folder.string());
}

FolderLock::~FolderLock() { ::close(descriptor_); }

void append_to_file(const std::filesystem::path& path, std::string_view bytes) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "ae"), std::fclose);
  if (!file) fail_to_write(path);
  write_all(fileno(file.get()), bytes, path);
  if (::fdatasync(fileno(file.get())) != 0) fail_to_write(path);
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace wattsplit
