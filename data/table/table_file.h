#pragma once

// The general table reader. A vendor's or a data set's format is no more than a change to its public settings.

#include <functional>

#include "data/source.h"
#include "data/table/layout.h"
#include "data/table/recording.h"

namespace wattsplit::inline data {

class RowReader;

/// Where a channel's readings are, and how they are written.
struct Cell {
  std::size_t column = 0;
  std::optional<double> missing;  ///< The format's own code for no reading.
  double scale = 1;               ///< The reading is scale * number + offset.
  double offset = 0;
  std::function<double(RowReader&)> decode;  ///< Gives the number, where the cell holds more than that.

  // In the long form, where each row belongs to one series:
  std::string series;                    ///< The name in the rows that are this channel's.
  std::vector<std::string> idle_during;  ///< Series whose rows mean that this one read 0, as a tariff's register does.

  bool is_plain() const { return !missing && scale == 1 && offset == 0 && !decode; }
};

class TableFile : public Recording {
 public:
  /// With a channel for each column. `file_source` names one file.
  TableFile(Source file_source, Layout file_layout);

  void read(std::span<const Wanted> wanted, const Zone& default_zone, RowBatches& batches, ReadLog& log) const override;

  /// For a format that has to skim all the rows before it knows its channels. If the file fits in `room`, it is kept,
  /// and so read only once.
  void hold_in_memory();
  std::size_t room = 0;

  Source source;
  Layout layout;
  std::vector<Cell> cells;  ///< For each channel.
  std::optional<std::size_t> series_column;
  std::size_t first_column = 0;  ///< In `batches`, where this file holds only a part of a recording.

  std::optional<std::string> stamp_zone;  ///< Of stamps that carry none, unless the source names another.
  bool standard_time = false;             ///< Stamps keep to the home's winter time all year.

  /// Rows are read only if they have this text in this column.
  struct Filter {
    std::size_t column = 0;
    std::string text;
  };
  std::optional<Filter> only;

 private:
  std::shared_ptr<const std::string> text_;
};

}  // namespace wattsplit::inline data
