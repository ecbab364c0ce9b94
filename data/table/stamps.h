#pragma once

// The spellings of dates and times that a table may use.

#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "data/source.h"
#include "data/table/text.h"
#include "data/time/time.h"

namespace wattsplit::inline data {

struct Stamp {
  Seconds clock = 0;                  ///< The date and time as written, counted as if they were UTC.
  std::optional<Seconds> utc_offset;  ///< If the stamp states one. Unix time has 0.
  bool has_time_of_day = false;
  bool rounded = false;           ///< It had a fraction of a second.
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
  const Stamp* recall(std::string_view text) {
    const std::size_t rest = minutes_at_ + length_;
    if (length_ == 0 || text.size() != text_.size() || !same(&text.front(), text_.data(), minutes_at_) ||
        !same(text.data() + rest, text_.data() + rest, text.size() - rest)) {
      return nullptr;
    }
    const Seconds seconds = past_the_hour({&text[minutes_at_], length_});
    stamp_.clock = hour_ + seconds;
    return seconds < 0 ? nullptr : &stamp_;
  }

 private:
  /// For so few bytes, a call of memcmp costs more than the comparing. Two words that overlap cover 8 to 16.
  static bool same(const char* a, const char* b, std::size_t count) {
    if (count >= 8 && count <= 16)
      return std::memcmp(a, b, 8) == 0 && std::memcmp(a + count - 8, b + count - 8, 8) == 0;
    return count == 0 || (count == 1 ? *a == *b : std::memcmp(a, b, count) == 0);
  }

  /// From "MM" or "MM:SS". Negative if the text is neither.
  static Seconds past_the_hour(std::string_view text) {
    const auto is_pair = [&](std::size_t at) { return text[at] >= '0' && text[at] <= '5' && is_digit(text[at + 1]); };
    const auto pair = [&](std::size_t at) { return 10 * (text[at] - '0') + (text[at + 1] - '0'); };
    if (text.size() == 2) return is_pair(0) ? kMinute * pair(0) : -1;
    return text.size() == 5 && is_pair(0) && text[2] == ':' && is_pair(3) ? kMinute * pair(0) + pair(3) : -1;
  }

  std::string text_;
  std::size_t minutes_at_ = 0;
  std::size_t length_ = 0;  ///< Of "MM" or "MM:SS"; 0 if nothing is remembered.
  Seconds hour_ = 0;        ///< The clock at the start of the hour.
  Stamp stamp_;
};

/// True of a time of day on its own, such as "13:30" or "1:30 PM".
bool is_time_of_day(std::string_view text);

struct TimeSpan {
  std::string_view start;
  std::string_view end;
};

/// Parts a cell such as "00:00-00:15" or "2024-03-31 13:00 to 2024-03-31 14:00".
std::optional<TimeSpan> split_span(std::string_view cell);

/// "2024-03-31 13:30:00" from a spreadsheet's 45382.5625, or the time of day alone from a number up to 1. It is the
/// whole minute if the digits allow for that. Nothing if the cell is no such number.
std::optional<std::string> spell_day_number(std::string_view cell);

/// Reads "Z", "UTC", "GMT", "-08:00", "+0530", "-05" or "UTC+1".
std::optional<Seconds> parse_utc_offset(std::string_view text);

}  // namespace wattsplit::inline data
