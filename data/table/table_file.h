#pragma once

// The general table reader. A vendor's or a data set's format is no more than a change to its public settings.

#include <cstdint>
#include <functional>
#include <set>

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
  bool holds_number = false;                 ///< Though it is decoded, so it may show the decimal mark.

  // In the long form, where each row belongs to one series:
  std::vector<std::string> series;       ///< The name in the rows that are this channel's, in each of its spellings.
  std::vector<std::string> idle_during;  ///< Series whose rows mean that this one read 0, as a tariff's register does.

  bool is_plain() const { return !missing && scale == 1 && offset == 0 && !decode; }
};

/// How the hours or shorter periods of a day are numbered.
struct Periods {
  int first = 1;
  Seconds length = kHour;
  /// Where the numbers count the periods since midnight, to 23 or 25 when the clocks change. On other days they follow
  /// the clock.
  std::set<Day> counted_days;
};

class TableFile : public Recording {
 public:
  /// With a channel for each column. `file_source` names one file.
  TableFile(Source file_source, Layout file_layout);

  void read(std::span<const Wanted> wanted, const Zone& default_zone, RowBatches& batches, ReadLog& log) const override;

  /// Of stamps that carry none, if it is not the home's.
  std::optional<std::string> stated_zone(const Zone& default_zone) const;

  /// For a format that has to skim all the rows before it knows its channels. If the file fits in `room`, it is kept,
  /// and so read only once.
  void hold_in_memory(std::size_t most = SIZE_MAX);
  /// Reads this text in place of the file's own.
  void hold(std::shared_ptr<const std::string> text);
  std::size_t room = 0;

  Source source;
  Layout layout;
  std::vector<Cell> cells;                  ///< For each channel.
  std::vector<std::size_t> series_columns;  ///< In the long form, those that name a row's series.
  Periods periods;
  std::size_t first_column = 0;  ///< In `batches`, where this file holds only a part of a recording.

  std::optional<std::string> stamp_zone;  ///< Of stamps that carry none, unless the source names another.
  std::optional<std::string> usual_zone;  ///< Likewise, but only if the home has no zone of its own.
  bool standard_time = false;             ///< Stamps keep to the home's winter time all year.

  /// Rows are read only if they have this text in this column.
  struct Filter {
    std::size_t column = 0;
    std::string text;
  };
  std::optional<Filter> only;
  /// True of a row that the format marks as not to be trusted. Its readings count as missing.
  std::function<bool(const RowReader&)> is_distrusted;

 private:
  std::shared_ptr<const std::string> text_;
};

}  // namespace wattsplit::inline data
