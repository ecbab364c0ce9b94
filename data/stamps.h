#pragma once

// The spellings of dates and times that a table may use.

#include <optional>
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

/// True of a time of day on its own, such as "13:30" or "1:30 PM".
bool is_time_of_day(std::string_view text);

/// Reads "Z", "UTC", "GMT", "-08:00", "+0530", "-05" or "UTC+1".
std::optional<Seconds> parse_utc_offset(std::string_view text);

}  // namespace wattsplit
