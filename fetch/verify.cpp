#include "fetch/verify.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>
#include <fstream>
#include <memory>

#include "data/text.h"
#include "fetch/failure.h"

namespace wattsplit {
namespace {

/// The next bytes; empty at the file's end.
std::string read_block(std::ifstream& file) {
  std::string block(1 << 16, '\0');
  file.read(block.data(), std::ssize(block));
  if (file.fail() && !file.eof()) throw FetchError("cannot read the file to check it");
  block.resize(file.gcount());
  return block;
}

/// MD5 is what the publishers give. It catches damage, not forgery; https is the guard against that.
std::string md5_of(const std::filesystem::path& path, const FetchOptions& options) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!context || EVP_DigestInit_ex(context.get(), EVP_md5(), nullptr) != 1) {
    throw FetchError("this system's OpenSSL offers no MD5");
  }
  std::ifstream file(path, std::ios::binary);
  for (std::string block = read_block(file); !block.empty(); block = read_block(file)) {
    throw_if_stopped(options);  // Gigabytes take many seconds.
    EVP_DigestUpdate(context.get(), block.data(), block.size());
  }
  std::array<unsigned char, 16> digest{};
  EVP_DigestFinal_ex(context.get(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

/// Sign-in portals and maintenance notices come with the status 200 too.
bool is_web_page(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  const std::string start = lower_case(read_block(file));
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

}  // namespace wattsplit
