#pragma once

// Readings that come a line at a time, for as long as the sender likes.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "data/formats/held_rows.h"
#include "data/formats/leaps.h"

namespace wattsplit::inline data {

/// The latest rows of a stream. Each line goes through the table reader, so a stream may have any form that a table
/// has.
class Feed : public HeldRows {
 public:
  /// The lines that it takes to know a stream's columns.
  static constexpr std::size_t kOpeningLines = 32;
  static constexpr std::size_t kMostRows = 4'000'000;

  /// `source.lines` are the stream's first, from which it takes the layout; they are still to be added. Throws
  /// InputError on bad input.
  Feed(const Source& source, Zone default_zone) : Feed(Catalogue(source), source, std::move(default_zone)) {}

  /// Gives a message for each line, this or an earlier one, that is skipped: it cannot be read, has a stray stamp, or
  /// comes after its time was settled.
  std::vector<std::string> add(const Lines& line);
  /// There will be no more lines. Gives such messages too.
  std::vector<std::string> end();

  /// No line to come can change how the time before this is read. Nothing until each channel has enough readings.
  std::optional<Seconds> settled() const { return settled_; }
  /// Marks the channels that have shown themselves to be counters, which a stretch where one stands still would not.
  void recognise_counters();
  /// Drops the rows before `time`, but for enough to judge the meter by.
  void forget_before(Seconds time);

 private:
  Feed(const Catalogue& catalogue, const Source& source, Zone default_zone);

  void settle_notation();
  Seconds choose_pass(Seconds time) const;
  void admit(const LeapFilter::Outcome& outcome, std::vector<std::string>& skipped);
  void insert(const StreamRow& row);
  void erase_rows(std::size_t table, std::ptrdiff_t first, std::ptrdiff_t end);
  Unit unit_of(std::size_t index) const;
  std::optional<Seconds> settled_of(std::size_t index);

  TableFile file_;
  Zone default_zone_;
  std::optional<Zone> clock_zone_;  ///< Of the stamps, if they carry none.
  LeapFilter leaps_;
  /// Laid out like `tables`: how many lines each value is the mean of.
  std::vector<Table> counts_;
  std::set<Seconds> clashing_;                   ///< The times whose lines differ.
  std::vector<std::set<Seconds>> latest_times_;  ///< For each channel that is kept, those of its last readings.
  std::optional<Seconds> settled_;
};

}  // namespace wattsplit::inline data
