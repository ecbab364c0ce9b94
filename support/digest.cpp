#include "support/digest.h"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <fstream>
#include <vector>

#include "support/error.h"

namespace wattsplit {

Digest::Digest(const char* algorithm) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (EVP_DigestInit(context_.get(), EVP_get_digestbyname(algorithm)) != 1) {
    throw std::runtime_error(fmt::format("OpenSSL does not offer {}", algorithm));
  }
}

void Digest::add(std::span<const std::byte> bytes) { EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()); }

std::string Digest::finish() {
  std::vector<unsigned char> digest(EVP_MD_CTX_size(context_.get()));
  EVP_DigestFinal(context_.get(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string digest_of_file(const std::filesystem::path& file, const char* algorithm,
                           const std::function<void()>& between_blocks) {
  Digest digest(algorithm);
  std::ifstream stream(file, std::ios::binary);
  std::vector<char> block(1 << 20);
  while (stream.read(block.data(), std::ssize(block)) || stream.gcount() > 0) {
    between_blocks();
    digest.add(std::as_bytes(std::span(block).first(stream.gcount())));
  }
  if (!stream.eof()) throw InputError("{}: cannot read it", file.string());
  return digest.finish();
}

}  // namespace wattsplit
