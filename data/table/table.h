#pragma once

// Rows on their way from a reader to the code that works on them.

#include <functional>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "data/time/time.h"

namespace wattsplit::inline data {

/// Columns that share their times, as a file has them: no units are applied and the steps may be uneven. Doubles, since
/// a counter's last digits are all that matters of it.
struct Table {
  std::vector<Seconds> times;
  std::vector<std::vector<double>> columns;  ///< [column][row], NaN where there is no reading.
};

/// Times that had several rows with different readings.
struct Clashes {
  std::size_t count = 0;
  Seconds first = 0;
  Seconds longest = 0;  ///< From the first to the last of some such times in a row.
};

/// Puts the rows in order of time, and replaces those that share a time by their mean.
void sort_rows(Table& table, Clashes& clashes);

/// Some rows of a table, in order of time and with no time twice.
struct Batch {
  std::size_t first_column = 0;  ///< The place of columns[0] among all that are being read.
  std::span<const Seconds> times;
  std::vector<std::span<const double>> columns;
  std::size_t count = 0;  ///< The batch's own rows. The others are a look ahead: they start the next batch.
};

/// Thrown by streaming RowBatches if a row belongs in a batch that has already gone.
struct OutOfOrder {};

/// Gathers the rows of one or several tables, and cuts them into batches. While `streaming`, batches go as soon as they
/// are full, so memory does not grow with the file. Otherwise, and if the newest row turns out to come first, all rows
/// are held and sorted. The cuts are the same.
class RowBatches {
 public:
  static constexpr std::size_t kRows = 1 << 16;
  static constexpr std::size_t kLookAhead = 1 << 12;
  static constexpr std::size_t kMaxHeldCells = 64'000'000;

  /// `name` opens messages.
  RowBatches(std::string name, bool streaming, std::function<void(const Batch&)> visit)
      : name_(std::move(name)), streaming_(streaming), visit_(std::move(visit)) {}

  /// The table to which a reader appends the rows of those columns.
  Table& table(std::size_t first_column, std::size_t columns);

  /// True if `pass_on` would take rows from that table. Readers ask now and then, which also enforces the limit above.
  bool is_ready(const Table& table);
  /// Visits the full batches of that column's table and removes their rows.
  void pass_on(std::size_t first_column);
  /// Visits all that is left.
  void finish();

  Clashes clashes;

 private:
  struct Held {
    Table table;
    Seconds earliest = std::numeric_limits<Seconds>::min();  ///< That a row may have.
  };

  void cut(std::size_t first_column, Held& held, bool to_the_end);

  std::string name_;
  bool streaming_;
  std::function<void(const Batch&)> visit_;
  std::map<std::size_t, Held> held_;
};

}  // namespace wattsplit::inline data
