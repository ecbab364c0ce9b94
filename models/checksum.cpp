#include "models/checksum.h"

#include "support/digest.h"
#include "support/error.h"

namespace wattsplit::inline models {
namespace {

constexpr const char* kChecksumName = "sha256";

std::string sha256_of(const Safetensors& file) {
  Digest digest("SHA256");
  const auto add = [&](const auto&... parts) { (digest.add(std::as_bytes(std::span(parts))), ...); };
  for (const auto& [key, text] : file.metadata) {
    if (key != kChecksumName) add(key, text);
  }
  for (const auto& [name, array] : file.arrays) add(name, array.shape, array.values);
  return digest.finish();
}

}  // namespace

Safetensors with_checksum(Safetensors file) {
  file.metadata[kChecksumName] = sha256_of(file);
  return file;
}

void verify_checksum(const Safetensors& file) {
  const auto stated = file.metadata.find(kChecksumName);
  if (stated != file.metadata.end() && stated->second != sha256_of(file))
    throw InputError("it is damaged: its content does not match its checksum");
}

}  // namespace wattsplit::inline models
