#pragma once

// The one face that every format shows: named channels, whose rows can be read.

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/power/measure.h"
#include "data/power/units.h"
#include "data/table/table.h"
#include "data/time/zone.h"

namespace wattsplit::inline data {

/// One series of readings, with what its file or format says of it.
struct Channel {
  std::string header;
  std::string
      label;  ///< What it measures, if the format tells: "mains", "kettle", "temperature". Several may share one.
  std::string remarks;  ///< What else the file says of its role, such as the title "Injection".
  Measure measure = Measure::active;
  std::optional<Unit> unit;  ///< Of power or energy.
  std::string other_unit;    ///< Of anything else.
  std::optional<bool> cumulative;
  std::optional<Seconds> max_gap;
  bool on_change = false;          ///< A row is written only when the value changes.
  Seconds lag = 0;                 ///< How long after the start of its interval a reading is stamped.
  bool stamps_end = false;         ///< Of a meter: each time is the end of its interval.
  bool hourly_statistics = false;  ///< Of a counter: rows on the hour hold its state at the end of that hour.
  bool listed = true;              ///< False of times and text.
  bool doubtful = false;           ///< Its first rows are empty, so it may turn out to hold text.
};

/// What a table's header says, with the cell `below` it if the table has a row of units.
Channel channel_for_header(const std::string& header, const std::string& below = "");

/// Takes the measure and the unit from `words`, which are all that is known of the channel, and from its own `unit`.
void describe(Channel& channel, const std::string& words, const std::string& unit);

/// A channel that is to be read.
struct Wanted {
  std::string header;
  std::optional<double> missing;  ///< A value that means no reading.
  bool may_hold_text = false;     ///< Text counts as no reading, and not as a fault.
};

/// What the readers found on the way.
struct ReadLog {
  std::size_t rows = 0;
  std::size_t rounded_rows = 0;  ///< Whose stamps had a fraction of a second.
  bool used_default_zone = false;
  std::vector<std::string> notes;
  std::vector<StampOffset> offsets;  ///< The first and last of each run of stamps that state the same one.

  void add_offset(StampOffset stamp) {
    if (offsets.empty() || offsets.back().offset != stamp.offset) offsets.insert(offsets.end(), 2, stamp);
    offsets.back() = stamp;
  }
};

/// A file, or a house of a data set.
class Recording {
 public:
  virtual ~Recording() = default;

  /// Appends the wanted channels' rows to `batches`, where wanted[i] is column i. Throws InputError on bad input.
  virtual void read(std::span<const Wanted> wanted, const Zone& default_zone, RowBatches& batches,
                    ReadLog& log) const = 0;

  /// The channel with that header, if there is one. Throws InputError if there are several.
  std::optional<std::size_t> find(std::string_view header) const;

  std::string place;  ///< Opens a message about the headers: "FILE" or "FILE, line N".
  std::string format = "table";
  std::optional<std::string> dialect;  ///< The name of its row in dialects.json.
  std::vector<Channel> channels;
  bool shares_times = false;              ///< The channels make one table; otherwise each makes its own.
  std::optional<std::string> local_zone;  ///< Where the data were recorded, if the format tells.
};

std::vector<std::string> headers_of(std::span<const Channel> channels);

}  // namespace wattsplit::inline data
