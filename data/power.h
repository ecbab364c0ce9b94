#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "data/resample.h"
#include "data/source.h"
#include "data/table.h"

namespace wattsplit {

/// One source's readings of one power column: the sum of a run of its table's columns, each in its own unit.
class PowerReadings {
 public:
  /// The column's headers start at `first` in the table. Units that the headers state, or that they contradict, are
  /// added to `notes`. Throws InputError if the readings are a counter's. The source and table must outlive this.
  PowerReadings(const Source& source, const SourceColumn& column, const Table& table, std::size_t first,
                std::vector<std::string>& notes);

  /// The meter's usual one; 0 if the file has a single row.
  Seconds interval() const { return interval_; }
  const std::filesystem::path& file() const { return source_->file; }

  bool empty() const { return first_row_ == end_row_; }
  /// The middles of the first and last readings, if there are any. A reading belongs to the step that holds most of it.
  Seconds first_time() const { return table_->times[first_row_] + (interval_ - 1) / 2; }
  Seconds last_time() const { return table_->times[end_row_ - 1] + interval_ / 2; }

  /// `usual` stands in for the interval of a file with a single row.
  void add_to(PowerAverager& averager, Seconds usual) const;

 private:
  /// NaN if any term is missing.
  double watts(std::size_t row, Seconds duration) const;

  const Source* source_;
  const Table* table_;
  std::span<const Column> terms_;
  std::vector<Unit> units_;
  Seconds interval_;
  std::size_t first_row_ = 0;
  std::size_t end_row_;
};

}  // namespace wattsplit
