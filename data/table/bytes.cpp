#include "data/table/bytes.h"

#include <archive.h>
#include <archive_entry.h>
#include <fnmatch.h>
#include <glob.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "support/error.h"
#include "support/jobs/thread.h"

namespace wattsplit::inline data {
namespace {

namespace fs = std::filesystem;
using Archive = std::unique_ptr<archive, int (*)(archive*)>;

constexpr std::string_view kWorkbookPart = "xl/workbook.xml";
constexpr std::size_t kUncheckedBytes = std::size_t{64} << 20;

[[noreturn]] void fail_to_read(const fs::path& file, archive* source) {
  const char* reason = archive_error_string(source);
  throw InputError("{}: cannot read it: {}", file.string(), reason ? reason : "it is damaged or cut short");
}

/// A path, parted where it leads into an archive.
struct Place {
  fs::path on_disk;
  fs::path member;  ///< Empty if it leads into none.
};

Place place_of(const fs::path& path) {
  Place place;
  std::error_code ignored;
  for (const fs::path& part : path)
    (fs::is_regular_file(place.on_disk, ignored) ? place.member : place.on_disk) /= part;
  return place;
}

/// Throws InputError if so many bytes are too many to have come from so few.
void check_packing(const fs::path& file, std::size_t unpacked, std::size_t packed) {
  if (unpacked <= std::clamp(kMaxPackingRatio * packed, kUncheckedBytes, kMaxFileBytes)) return;
  throw InputError("{}: it unpacks past the limit of {} times its size, or of {} GiB; unpack or split it first",
                   file.string(), kMaxPackingRatio, kMaxFileBytes >> 30);
}

Archive open_archive(const fs::path& file) {
  // A pipe would not do, since a file is opened once to find its layout and again to be read.
  if (std::error_code error; !fs::is_regular_file(file, error)) {
    throw InputError("{}: cannot read it: {}", file.string(), error ? error.message() : "it is not a plain file");
  }
  Archive reader(archive_read_new(), archive_read_free);
  for (const auto support :
       {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_zstd, archive_read_support_format_zip, archive_read_support_format_7zip,
        archive_read_support_format_tar, archive_read_support_format_raw, archive_read_support_format_empty}) {
    support(reader.get());
  }
  if (archive_read_open_filename(reader.get(), file.c_str(), 1 << 16) != ARCHIVE_OK) fail_to_read(file, reader.get());
  return reader;
}

/// Moves to the archive's next member and gives its name. Nothing at the end.
std::optional<fs::path> next_member(archive* reader, const fs::path& file) {
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(reader, &entry);
  if (status == ARCHIVE_EOF) return std::nullopt;
  if (status < ARCHIVE_WARN) fail_to_read(file, reader);
  if (std::cmp_greater(archive_file_count(reader), kMaxFiles)) {
    throw InputError("{}: past the limit of {} files", file.string(), kMaxFiles);
  }
  // Passing over a member may mean unpacking it, so the size that it declares is checked first.
  std::error_code ignored;
  const std::size_t declared = std::max<la_int64_t>(archive_entry_size(entry), 0);
  check_packing(file, archive_filter_bytes(reader, 0) + declared, fs::file_size(file, ignored));
  const char* name = archive_entry_pathname(entry);
  if (name == nullptr || archive_entry_filetype(entry) != AE_IFREG) return fs::path();
  return fs::path(name).relative_path().lexically_normal();
}

/// Such as the ".DS_Store" and "._power.csv" that macOS adds.
bool is_hidden(const fs::path& file) { return file.filename().string().starts_with('.'); }

/// Adds the archive's members that match `pattern` or lie under it, or else the file itself if it is no archive.
void add_members(const fs::path& file, const fs::path& pattern, std::vector<fs::path>& found) {
  const Archive reader = open_archive(file);
  const std::size_t before = found.size();
  std::optional<fs::path> name = next_member(reader.get(), file);
  if (!name || archive_format(reader.get()) == ARCHIVE_FORMAT_RAW) {
    if (pattern.empty()) found.push_back(file);
    return;
  }
  bool is_of_office = false;
  for (; name; name = next_member(reader.get(), file)) {
    if (*name == "META-INF/manifest.xml" || *name == "xl/workbook.bin" || *name == "Index/Document.iwa")
      throw InputError("{}: this kind of workbook is not read; save it as .xlsx or as CSV", file.string());
    if (*name == kWorkbookPart && pattern.empty()) {
      found.resize(before);
      return found.push_back(file);
    }
    is_of_office |= *name == "[Content_Types].xml";
    const bool matches = pattern.empty() || *name == pattern ||
                         fnmatch(pattern.c_str(), name->c_str(), FNM_PATHNAME | FNM_LEADING_DIR) == 0;
    if (matches && !name->empty() && !is_hidden(*name)) found.push_back(file / *name);
  }
  if (is_of_office) throw InputError("{}: this is an Office document, but no workbook", file.string());
}

std::vector<fs::path> expand_wildcards(const fs::path& pattern) {
  glob_t matches{};
  glob(pattern.c_str(), 0, nullptr, &matches);
  std::vector<fs::path> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  return paths;
}

void add_folder(const fs::path& folder, std::vector<fs::path>& found) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (is_hidden(entry->path())) {
      entry.disable_recursion_pending();
    } else if (std::error_code ignored; entry->is_regular_file(ignored)) {
      found.push_back(entry->path());
    }
    if (found.size() > kMaxFiles) throw InputError("{}: past the limit of {} files", folder.string(), kMaxFiles);
  }
  if (error) throw InputError("{}: cannot read it: {}", folder.string(), error.message());
}

}  // namespace

ByteStream::ByteStream(fs::path file) : file_(std::move(file)), archive_(nullptr, archive_read_free) {
  const Place place = place_of(file_);
  archive_ = open_archive(place.on_disk);
  while (const std::optional<fs::path> name = next_member(archive_.get(), place.on_disk)) {
    packed_ = archive_filter_count(archive_.get()) > 1 || archive_format(archive_.get()) != ARCHIVE_FORMAT_RAW;
    if (place.member.empty() || *name == place.member) return;
  }
  throw InputError("{}: {}", file_.string(), place.member.empty() ? "the file is empty" : "it is not in the archive");
}

std::size_t ByteStream::read(std::span<char> buffer) {
  constexpr std::size_t kBlockBytes = 1 << 20;
  const auto unpack_ahead = [this] {
    next_block_.resize(kBlockBytes);
    next_size_ = jobs::start_thread([this] { return unpack(next_block_); });
  };
  if (!next_size_.valid()) {
    if (!packed_ || bytes_read_ < kBlockBytes) return unpack(buffer);
    unpack_ahead();
  }
  if (unread_.empty()) {
    const std::size_t size = next_size_.get();
    if (size == 0) return 0;
    block_.swap(next_block_);
    unread_ = std::span(block_).first(size);
    unpack_ahead();
  }
  const std::size_t count = std::min(buffer.size(), unread_.size());
  std::copy_n(unread_.begin(), count, buffer.begin());
  unread_ = unread_.subspan(count);
  return count;
}

std::size_t ByteStream::unpack(std::span<char> buffer) {
  const la_ssize_t count = archive_read_data(archive_.get(), buffer.data(), buffer.size());
  if (count < 0) fail_to_read(file_, archive_.get());
  bytes_read_ += count;
  check_packing(file_, bytes_read_, archive_filter_bytes(archive_.get(), -1));
  return count;
}

fs::path file_on_disk(const fs::path& path) { return place_of(path).on_disk; }

bool ByteStream::is_whole_file() const { return archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW; }

bool is_workbook(const fs::path& file) {
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) return false;
  const Archive reader = open_archive(file);
  while (const std::optional<fs::path> name = next_member(reader.get(), file)) {
    if (*name == kWorkbookPart) return true;
    if ((archive_format(reader.get()) & ARCHIVE_FORMAT_BASE_MASK) != ARCHIVE_FORMAT_ZIP) break;
  }
  return false;
}

std::vector<fs::path> find_files(const fs::path& path) {
  const Place place = place_of(path);
  std::error_code ignored;
  const bool is_pattern =
      !fs::exists(place.on_disk, ignored) && path.string().find_first_of("*?[") != std::string::npos;
  std::vector<fs::path> found;
  for (const fs::path& match : is_pattern ? expand_wildcards(path) : std::vector{place.on_disk}) {
    if (fs::is_directory(match, ignored)) {
      add_folder(match, found);
    } else {
      add_members(match, place.member, found);
    }
  }
  if (found.empty()) throw InputError("{}: cannot read it: no file is there, or matches", path.string());
  std::ranges::sort(found);
  return found;
}

}  // namespace wattsplit::inline data
