#include "fetch/verify.h"

#include <fmt/format.h>

#include <fstream>

#include "data/table/text.h"
#include "fetch/failure.h"
#include "support/digest.h"

namespace wattsplit::inline downloads {
namespace {

/// MD5 is what the publishers give. It catches damage, not forgery; https is the guard against that.
std::string md5_of(const std::filesystem::path& path, const FetchOptions& options) {
  return digest_of_file(path, "MD5", [&] { throw_if_stopped(options); });  // Gigabytes take many seconds.
}

/// Sign-in portals and maintenance notices come with the status 200 too.
bool is_web_page(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string start(1024, '\0');
  file.read(start.data(), std::ssize(start));
  start = lower_case(start);
  const std::size_t first = std::min(start.find_first_not_of(" \t\r\n"), start.size());
  const std::string_view text = std::string_view(start).substr(first);
  return text.starts_with("<!doctype html") || text.starts_with("<html");
}

}  // namespace

std::optional<std::string> find_mismatch(const std::filesystem::path& path, const RemoteFile& expected,
                                         const FetchOptions& options) {
  if (!std::filesystem::is_regular_file(path)) return "it is not a plain file";
  const auto bytes = static_cast<std::int64_t>(std::filesystem::file_size(path));
  if (bytes == 0) return "it is empty";
  if (is_web_page(path)) return "it is a web page";
  if (expected.bytes && bytes != *expected.bytes) return fmt::format("it has {} bytes, not {}", bytes, *expected.bytes);
  if (expected.md5.empty()) return std::nullopt;
  const std::string md5 = md5_of(path, options);
  if (md5 != expected.md5) return fmt::format("its MD5 checksum is {}, not {}", md5, expected.md5);
  return std::nullopt;
}

FileCheck strongest_check(const RemoteFile& expected) {
  if (!expected.md5.empty()) return FileCheck::checksum;
  return expected.bytes ? FileCheck::size : FileCheck::none;
}

}  // namespace wattsplit::inline downloads
