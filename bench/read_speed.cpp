// Times load_home on a file: read_speed FILE STEP HEADER...
// bench/read_speed.py compares it with pandas and pyarrow.

#include <fmt/core.h>
#include <sys/resource.h>

#include <ctime>
#include <span>

#include "data/load.h"

int main(int argc, char** argv) {
  using namespace wattsplit;
  if (argc < 4) {
    fmt::print(stderr, "usage: read_speed FILE STEP HEADER...\n");
    return 2;
  }
  Source source{.file = argv[1]};
  for (const char* header : std::span(argv + 3, argv + argc)) source.columns.push_back({header, {header}});
  const std::clock_t start = std::clock();
  const Frame frame = load_home({.timezone = "UTC", .step = parse_duration(argv[2]), .sources = {source}});
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{:.3f} s of CPU, {} MB at most, {} steps\n", seconds, usage.ru_maxrss * 1024 / 1'000'000,
             frame.grid.rows());
}
