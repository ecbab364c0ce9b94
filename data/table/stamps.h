#pragma once

// The spellings of dates and times that a table may use.

#include <optional>
#include <string>
#include <string_view>

#include "data/source.h"
#include "data/time.h"

namespace wattsplit {

struct Stamp {
  Seconds clock = 0;                  ///< The date and time as written, counted as if they were UTC.
  std::optional<Seconds> utc_offset;  ///< If the stamp states one. Unix time has 0.
  bool has_time_of_day = false;
  bool depends_on_order = false;  ///< The date is spelled like 01/02/2024, which another DateOrder may read otherwise.
};

/// Reads a Unix time, or a date with an optional time of day and offset, to the nearest second. Nothing if the text is
/// neither, or lies outside kFirstYear to kLastYear.
std::optional<Stamp> parse_stamp(std::string_view text, DateOrder order);

/// In a large file, nearly every stamp differs from the last only in its minutes and seconds. This reads those alone,
/// whatever the spelling of the rest.
class StampShortCut {
 public:
  void remember(std::string_view text, const Stamp& stamp);
  /// Null unless the text is the remembered one with other minutes and seconds. The stamp lasts until the next call.
  const Stamp* recall(std::string_view text);

 private:
  std::string text_;
  std::size_t minutes_at_ = 0;
  std::size_t length_ = 0;  ///< Of "MM" or "MM:SS"; 0 if nothing is remembered.
  Seconds hour_ = 0;        ///< The clock at the start of the hour.
  Stamp stamp_;
};

/// True of a time of day on its own, such as "13:30" or "1:30 PM".
bool is_time_of_day(std::string_view text);

/// Reads "Z", "UTC", "GMT", "-08:00", "+0530", "-05" or "UTC+1".
std::optional<Seconds> parse_utc_offset(std::string_view text);

}  // namespace wattsplit
