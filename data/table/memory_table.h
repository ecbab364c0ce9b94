#pragma once

// Rows that are already in memory, such as a pandas frame's. They are read as a file with those rows would be.

#include <memory>

#include "data/source.h"
#include "data/table/recording.h"

namespace wattsplit::inline data {

struct MemoryTable {
  std::vector<std::string> headers;          ///< They may state units, as a file's do.
  std::vector<std::vector<double>> columns;  ///< [header][row], NaN where there is no reading.
  std::vector<std::int64_t> stamps;          ///< In ticks since 1970, in any order.
  std::int64_t ticks_per_second = 1;
  std::map<std::size_t, std::string> faults;  ///< By column, why it cannot be read. Such as text, in one of its cells.
  bool local = false;      ///< The stamps carry no zone: they are what a clock showed, counted as if it were UTC.
  Seconds utc_offset = 0;  ///< The fixed one that they state, if they do.
};

/// Of `source.memory`.
std::unique_ptr<Recording> open_memory_table(const Source& source);

}  // namespace wattsplit::inline data
