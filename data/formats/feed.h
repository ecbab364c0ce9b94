#pragma once

// Readings that come a line at a time, for as long as the sender likes.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "data/table/table_file.h"

namespace wattsplit::inline data {

/// The latest rows of a stream, which can be read like a file as `Source::opened`. Each line goes through the table
/// reader, so a stream may have any form that a table has.
class Feed : public Recording {
 public:
  /// The lines that it takes to know a stream's columns.
  static constexpr std::size_t kOpeningLines = 32;
  static constexpr std::size_t kMostRows = 4'000'000;

  /// `source.lines` are the stream's first, from which it takes the layout; they are still to be added. It keeps the
  /// channels that `source.columns` name or, if there are none, all that hold numbers. Throws InputError on bad input.
  Feed(const Source& source, Zone default_zone);

  /// Throws InputError, and keeps nothing of the line, if it cannot be read or comes after its time was settled.
  void add(const Lines& line);
  /// A row that leaps ahead waits for the next, since a wrong stamp would make all later rows late. These are the
  /// messages for those that the next row proved wrong, each given once.
  std::vector<std::string> take_strays() { return std::exchange(strays_, {}); }
  /// There will be no more lines.
  void end();

  /// No line to come can change how the time before this is read. Nothing until each channel has enough readings.
  std::optional<Seconds> settled() const { return settled_; }
  /// Marks the channels that have shown themselves to be counters, which a stretch where one stands still would not.
  void recognise_counters();
  /// Drops the rows before `time`, but for enough to judge the meter's interval by.
  void forget_before(Seconds time);
  std::size_t size() const;

  void read(std::span<const Wanted> wanted, const Zone& default_zone, RowBatches& batches, ReadLog& log) const override;

 private:
  struct Row {
    std::size_t table = 0;
    Seconds time = 0;
    std::vector<double> values;
    std::size_t line = 0;
  };

  void settle_notation();
  Seconds choose_pass(Seconds time) const;
  void admit(const Row& row);
  void insert(const Row& row);
  std::optional<Seconds> settled_of(std::size_t kept) const;

  TableFile file_;
  Zone default_zone_;
  std::optional<Zone> clock_zone_;  ///< Of the stamps, if they carry none.
  std::vector<Wanted> kept_;
  std::vector<std::size_t> channel_of_;  ///< For each that is kept.
  std::vector<bool> is_power_;           ///< Likewise.
  std::vector<Unit> units_;              ///< Likewise.
  std::vector<Table> tables_;  ///< In order of time. One for all that are kept or, in the long form, one for each.
  ReadLog log_;
  std::optional<Seconds> newest_;
  Seconds last_distance_ = 1;
  std::optional<Seconds> settled_;
  std::optional<Row> leap_;
  std::vector<std::string> strays_;
};

}  // namespace wattsplit::inline data
