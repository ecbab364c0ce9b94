#include <cstdlib>

#include "data/guess.h"
#include "data/load.h"
#include "support/error.h"
#include "tests/fuzz/input_file.h"

// Goes the whole way from bytes to a frame: guessing inspects every column, and loading reads the guessed ones.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) try {
  using namespace wattsplit;
  const InputFile file(bytes, size);
  Home home = guess_home({.file = file.path()}, size % 2 == 0 ? "Europe/London" : "America/Santiago").home;
  home.step = kDay;  // Keeps the grid small whatever the dates.
  const Frame frame = load_home(home);
  if (frame.column("mains").size() != frame.grid.rows()) std::abort();
  return 0;
} catch (const wattsplit::InputError&) {
  return 0;
}
