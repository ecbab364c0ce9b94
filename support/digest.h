#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

struct evp_md_ctx_st;

namespace wattsplit {

/// A checksum of bytes that come in pieces.
class Digest {
 public:
  /// `algorithm` is OpenSSL's name for it: "SHA256" or "MD5".
  explicit Digest(const char* algorithm);

  void add(std::span<const std::byte> bytes);
  /// In lower-case hexadecimal. It ends the digest.
  std::string finish();

 private:
  std::shared_ptr<evp_md_ctx_st> context_;
};

/// `between_blocks` may throw, to give up on a long file.
std::string digest_of_file(
    const std::filesystem::path& file, const char* algorithm, const std::function<void()>& between_blocks = [] {});

}  // namespace wattsplit
