#include "nn/safetensors.h"

#include "support/error.h"
#include "tests/fuzz/input_file.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) try {
  wattsplit::Safetensors::read(wattsplit::InputFile(bytes, size).path());
  return 0;
} catch (const wattsplit::InputError&) {
  return 0;
}
