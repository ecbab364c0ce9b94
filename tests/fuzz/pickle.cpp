#include "data/formats/pickle.h"

#include <cstdint>

#include "support/error.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) try {
  const wattsplit::Pickle pickle({reinterpret_cast<const char*>(bytes), size});
  for (const wattsplit::PickleValue* item : pickle.root()["appliances"].items) (*item)["type"];
  return 0;
} catch (const wattsplit::InputError&) {
  return 0;
}
