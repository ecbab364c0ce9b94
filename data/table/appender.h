#pragma once

// From rows with local times to a table of instants.

#include "data/source.h"
#include "data/table/clock_changes.h"
#include "data/table/strays.h"
#include "data/table/table.h"
#include "data/table/text.h"
#include "data/time/zone.h"
#include "support/error.h"

namespace wattsplit::inline data {

/// Turns the local times of one file into instants.
class LocalClock {
 public:
  /// `stated` is the zone that the source or the format names. With `standard_time`, the clocks of the default zone
  /// are taken never to change.
  LocalClock(const std::optional<std::string>& stated, const Zone& default_zone, bool standard_time = false)
      : zone_(stated ? Zone(*stated) : default_zone), is_default_(!stated), standard_time_(standard_time && !stated) {}

  const Zone& zone() const { return zone_; }
  bool used_default_zone() const { return is_default_ && block_.has_value(); }

  /// For a row at `time`, as it is written, which the clocks jumped over.
  InputError skipped(const Source& source, std::string_view place, std::string_view time) const {
    return InputError("{}: the clocks of {} skipped {}, so the file is not in that zone's local time; {}", place,
                      zone_.name(), in_quotes(time),
                      source.advice("timezone", "UTC, or a fixed offset such as -08:00"));
  }

  /// The zone is asked once for each block of six hours, unless the clocks change within it.
  ClockInstants instants_of(Seconds clock) {
    constexpr Seconds kBlock = 6 * kHour;
    if (!block_ || clock < *block_ || clock >= *block_ + kBlock) {
      block_ = floor_div(clock, kBlock) * kBlock;
      offset_ = standard_time_ ? zone_.standard_offset(clock) : plain_offset(*block_);
      if (!standard_time_ && offset_ != plain_offset(*block_ + kBlock - 1)) offset_.reset();
    }
    return offset_ ? ClockInstants{clock - *offset_, clock - *offset_} : zone_.instants_of(clock);
  }

 private:
  /// Nothing if the clocks skipped or repeated that time.
  std::optional<Seconds> plain_offset(Seconds clock) const {
    const ClockInstants instants = zone_.instants_of(clock);
    return instants.earlier == instants.later ? std::optional(clock - instants.earlier) : std::nullopt;
  }

  Zone zone_;
  bool is_default_ = false;
  bool standard_time_ = false;
  std::optional<Seconds> block_;
  std::optional<Seconds> offset_;  ///< Throughout the block.
};

/// Appends one file's rows to one table, and passes them on once their times are certain.
class Appender {
 public:
  Appender(RowBatches& batches, std::size_t first_column, std::size_t columns)
      : batches_(batches),
        first_column_(first_column),
        table_(batches.table(first_column, columns)),
        settled_(table_.times.size()) {}

  /// `line` is for a note.
  void append(const ClockInstants& instants, std::span<const double> values, std::size_t line) {
    const std::size_t row = table_.times.size() - settled_;
    if (row == 0) {
      first_line_ = line;
    } else if (std::abs(instants.earlier - table_.times.back()) >= kLeap) {
      leaps_.push_back(row);
      leap_lines_.push_back(line);
    }
    if (instants.later > instants.earlier) repeated_.push_back({row, instants.later});
    table_.times.push_back(instants.earlier);
    for (std::size_t i = 0; i < values.size(); ++i) table_.columns[i].push_back(values[i]);
    if (++appended_ % RowBatches::kLookAhead == 0) pass_on_if_ready(instants.later > instants.earlier);
  }

  /// The same for rows from consecutive lines, whose times each have one instant.
  void append_all(std::span<const Seconds> times, std::span<const std::span<const double>> columns,
                  std::size_t first_line);

  /// Gives the rows so far their final times, and leaves out those with stray ones.
  void settle();
  /// `line_word` is "line" or "row".
  void add_notes(std::string_view file, std::string_view line_word, std::vector<std::string>& notes) const;

 private:
  struct Strays {
    std::size_t line = 0;
    Seconds time = 0;
    std::size_t count = 0;
  };
  void pass_on_if_ready(bool in_repeated_hour);

  static constexpr Seconds kStray = std::numeric_limits<Seconds>::min();

  RowBatches& batches_;
  std::size_t first_column_;
  Table& table_;
  std::size_t settled_;  ///< The table's rows before this one have their final times.
  std::size_t appended_ = 0;
  std::vector<RepeatedTime> repeated_;
  bool in_order_ = true;
  std::size_t first_line_ = 0;      ///< Of the rows that are not settled.
  std::vector<std::size_t> leaps_;  ///< Among those.
  std::vector<std::size_t> leap_lines_;
  std::vector<Strays> strays_;
};

}  // namespace wattsplit::inline data
