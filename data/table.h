#pragma once

#include <string>
#include <vector>

#include "data/frame.h"
#include "data/source.h"

namespace wattsplit {

/// The wanted columns of one file, as it has them: no units are applied and the steps may be uneven.
struct Table {
  std::vector<Seconds> times;              ///< Rising, none twice.
  std::vector<std::string> headers;        ///< As the file spells them, for each header of each source column in turn.
  std::vector<std::optional<Unit>> units;  ///< Those that the file states, likewise.
  std::vector<Column> columns;             ///< [header][row]
  bool used_default_zone = false;
  std::vector<std::string> notes;
};

/// Times that had several rows with different readings.
struct Clashes {
  std::size_t count = 0;
  Seconds first = 0;
};

/// Puts the rows in order of time, and replaces those that share a time by their mean.
Clashes sort_rows(Table& table);

/// Streams a source's file and keeps only the source's columns. `default_zone` is for stamps that carry none, if
/// neither the source nor the time column's header names one. Throws InputError on bad or ambiguous input.
Table read_table(const Source& source, const Zone& default_zone);

}  // namespace wattsplit
