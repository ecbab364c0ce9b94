#include "data/table/stamps.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>

#include "data/table/numbers.h"
#include "data/table/text.h"

namespace wattsplit::inline data {
namespace {

constexpr auto kMonths =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july", "august",
                                     "september", "october", "november", "december"});
constexpr auto kWeekdays =
    std::to_array<std::string_view>({"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

/// The other names of each month, by their first letters, in Dutch, French, German, Italian, Portuguese, Spanish and
/// the Scandinavian languages.
constexpr auto kMonthStems = std::to_array<std::string_view>(
    {"jan jän ene gen", "feb fév fev", "mar mär mrz mrt maa", "apr avr abr", "may mai mei mag maj", "jun juin giu",
     "jul juil lug", "aug aoû aou ago", "sep set", "oct okt ott out", "nov", "dec dez déc dic des"});

/// Abbreviations that mean one offset wherever homes have such meters, with that offset in minutes.
constexpr auto kZoneAbbreviations = std::to_array<std::pair<std::string_view, int>>(
    {{"WET", 0},    {"WEST", 60},  {"BST", 60},   {"CET", 60},   {"CEST", 120}, {"MEZ", 60},   {"MESZ", 120},
     {"EET", 120},  {"EEST", 180}, {"EST", -300}, {"EDT", -240}, {"CST", -360}, {"CDT", -300}, {"MST", -420},
     {"MDT", -360}, {"PST", -480}, {"PDT", -420}, {"AEST", 600}, {"AEDT", 660}, {"NZST", 720}, {"NZDT", 780}});

// Each consume_ function takes its piece off the front of `text`.

struct Digits {
  std::int64_t value = 0;
  std::size_t count = 0;
};

Digits consume_digits(std::string_view& text, std::size_t most) {
  Digits digits;
  while (digits.count < most && digits.count < text.size() && is_digit(text[digits.count])) {
    digits.value = 10 * digits.value + (text[digits.count++] - '0');
  }
  text.remove_prefix(digits.count);
  return digits;
}

/// The character, or 0 if the text starts with none of `characters`.
char consume_one_of(std::string_view& text, std::string_view characters) {
  if (text.empty() || std::ranges::find(characters, text[0]) == characters.end()) return 0;
  const char found = text[0];
  text.remove_prefix(1);
  return found;
}

void skip_spaces_and(std::string_view& text, std::string_view characters) {
  while (!text.empty() && !is_digit(text[0]) && (consume_one_of(text, characters) || consume_space(text))) continue;
}

/// In any letter case. `word` is lower-case.
bool consume_word(std::string_view& text, std::string_view word) {
  if (!std::ranges::equal(text.substr(0, word.size()), word, {}, to_lower)) return false;
  text.remove_prefix(word.size());
  return true;
}

/// A name or at least its first three letters. Gives its place counted from 1, or 0.
int consume_name(std::string_view& text, std::span<const std::string_view> names) {
  const std::string_view letters(text.begin(), std::ranges::find_if_not(text, is_letter));
  for (std::size_t i = 0; letters.size() >= 3 && i < names.size(); ++i) {
    if (names[i].size() >= letters.size() && consume_word(text, names[i].substr(0, letters.size()))) {
      return static_cast<int>(i) + 1;
    }
  }
  return 0;
}

/// In any alphabet, with the point of an abbreviation.
std::string_view consume_letters(std::string_view& text) {
  const auto is_of_word = [](char c) { return is_letter(c) || static_cast<unsigned char>(c) >= 0x80; };
  const std::string_view letters(text.begin(), std::ranges::find_if_not(text, is_of_word));
  text.remove_prefix(letters.size());
  if (!letters.empty()) consume(text, ".");
  return letters;
}

int consume_month(std::string_view& text) {
  if (const int month = consume_name(text, kMonths); month != 0) return consume(text, "."), month;
  std::string_view rest = text;
  const std::string name = lower_case(consume_letters(rest));
  for (std::size_t i = 0; name.size() >= 3 && i < kMonthStems.size(); ++i) {
    const auto opens_name = [&](std::string_view stem) { return name.starts_with(stem); };
    if (std::ranges::any_of(words_of(kMonthStems[i]), opens_name)) return text = rest, static_cast<int>(i) + 1;
  }
  return 0;
}

/// One of a date's three parts: digits, or a month's name, which has none.
Digits consume_date_part(std::string_view& text) {
  const Digits digits = consume_digits(text, 4);
  if (digits.count == 0) return {consume_month(text), 0};
  if (text.size() >= 2 && is_letter(text[1])) {
    for (const std::string_view ordinal : {"st", "nd", "rd", "th"}) consume_word(text, ordinal);
  }
  return digits;
}

std::optional<Stamp> midnight_of(Digits year, Digits month, Digits day) {
  if ((year.count != 2 && year.count != 4) || day.count == 0) return std::nullopt;
  if (year.count == 2) year.value += year.value < 70 ? 2000 : 1900;
  const std::optional<Day> date = day_of({int(year.value), int(month.value), int(day.value)});
  if (!date || year.value < kFirstYear || year.value > kLastYear) return std::nullopt;
  return Stamp{.clock = *date * kDay};
}

std::optional<Stamp> consume_date(std::string_view& text, DateOrder order) {
  if (consume_name(text, kWeekdays) != 0) skip_spaces_and(text, ",.");
  const Digits first = consume_date_part(text);
  if (first.count == 4 && !text.empty() && is_digit(text[0])) {  // 20240331
    const Digits month = consume_digits(text, 2);
    const Digits day = consume_digits(text, 2);
    return day.count == 2 ? midnight_of(first, month, day) : std::nullopt;
  }
  const char mark = consume_one_of(text, "-/.");
  skip_spaces_and(text, "");
  const Digits second = consume_date_part(text);
  skip_spaces_and(text, "-/.,");
  const Digits third = consume_date_part(text);

  if (first.count == 4) return midnight_of(first, second, third);
  if (first.count == 0) return midnight_of(third, first, second);   // March 31, 2024
  if (second.count == 0) return midnight_of(third, second, first);  // 31-Mar-24
  if (mark == 0) return std::nullopt;
  std::optional<Stamp> stamp = order == DateOrder::dmy   ? midnight_of(third, second, first)
                               : order == DateOrder::mdy ? midnight_of(third, first, second)
                                                         : midnight_of(first, second, third);
  if (stamp) stamp->depends_on_order = true;
  return stamp;
}

/// The digits of a fraction of a second. Gives 0 or 1, whichever is nearer.
Seconds consume_fraction(std::string_view& text, bool& rounded) {
  const std::int64_t tenths = consume_digits(text, 1).value;
  rounded = consume_digits(text, 9).value + tenths > 0;
  return tenths >= 5 ? 1 : 0;
}

/// Seconds since midnight, from "13:30", "13:30:05.25", "133005", "1:30 pm", "1 pm" or "24:00".
std::optional<Seconds> consume_time_of_day(std::string_view& text, bool& rounded) {
  const Digits hour = consume_digits(text, 2);
  const bool has_mark = consume_one_of(text, ":.");
  const Digits minute = consume_digits(text, 2);
  if (has_mark) consume_one_of(text, ":.");
  const Digits second = consume_digits(text, 2);
  if (hour.count == 0 || minute.value > 59 || second.value > 60) return std::nullopt;
  Seconds time = hour.value * kHour + minute.value * kMinute + second.value;
  if (second.count > 0 && consume_one_of(text, ".,")) time += consume_fraction(text, rounded);
  skip_spaces_and(text, "");
  const bool morning = consume_word(text, "am") || consume_word(text, "a.m.");
  if (morning || consume_word(text, "pm") || consume_word(text, "p.m.")) {
    if (hour.value > 12) return std::nullopt;
    return time - (hour.value == 12 ? 12 * kHour : 0) + (morning ? 0 : 12 * kHour);
  }
  if (minute.count == 0 || (!has_mark && minute.count < 2) || time > kDay) return std::nullopt;
  return time;
}

/// Seconds, or milli-, micro- or nanoseconds, told apart by their digits. That covers the years from 1973 on.
std::optional<Stamp> parse_unix_time(std::string_view text) {
  consume(text, "+");
  const std::size_t length = std::ranges::find_if_not(text, is_digit) - text.begin();
  if (length < 9 || length > 19 || length % 3 == 2) return std::nullopt;
  Seconds time = consume_digits(text, 9 + length % 3).value;
  if (length <= 10) consume_one_of(text, ".,");
  bool rounded = false;
  time += consume_fraction(text, rounded);
  if (consume_one_of(text, ".,")) consume_digits(text, 9);
  if (!text.empty() || time >= kEndOfLastYear) return std::nullopt;
  return Stamp{.clock = time, .utc_offset = 0, .has_time_of_day = true, .rounded = rounded};
}

/// By the first two letters, in the languages of the months.
bool is_weekday(std::string_view word) {
  constexpr std::string_view kStems =
      "mo tu we th fr sa su di mi do so ma wo vr za zo lu me je ve ju vi gi se te qu ti on to sá lø sø må lö sö";
  if (word.size() < 2) return false;
  const std::string lower = lower_case(word);
  return std::ranges::any_of(words_of(kStems), [&](std::string_view stem) { return lower.starts_with(stem); }) &&
         !lower.starts_with("tot");
}

/// "13:30 31/03/2024".
std::optional<Stamp> parse_time_before_date(std::string_view text, DateOrder order) {
  bool rounded = false;
  const std::optional<Seconds> time = consume_time_of_day(text, rounded);
  skip_spaces_and(text, ",");
  std::optional<Stamp> stamp = time && !text.empty() ? consume_date(text, order) : std::nullopt;
  if (!stamp || !text.empty()) return std::nullopt;
  return Stamp{stamp->clock + *time, {}, true, rounded, stamp->depends_on_order};
}

std::optional<Seconds> parse_stated_offset(std::string_view text) {
  text = text.substr(0, text.find(" ("));  // JavaScript adds the zone's name.
  const auto named = std::ranges::find(kZoneAbbreviations, text, [](const auto& zone) { return zone.first; });
  return named != kZoneAbbreviations.end() ? named->second * kMinute : parse_utc_offset(text);
}

}  // namespace

std::optional<TimeSpan> split_span(std::string_view cell) {
  constexpr std::size_t kLongest = 80;
  const auto marks_time = [](char c) { return c == ':' || to_lower(c) == 'm'; };  // Of "13:30" or "1 pm".
  if (cell.size() > kLongest || std::ranges::count_if(cell, marks_time) < 2) return std::nullopt;
  const auto is_time = [&](std::string_view text) {
    return std::ranges::any_of(text, marks_time) &&
           (is_time_of_day(text) || parse_stamp(text, DateOrder::dmy) || parse_stamp(text, DateOrder::mdy));
  };
  for (const std::string_view mark : {" - ", "to", "\u2013", "bis", "tot", "à", "a", "~", "\uFF5E", "/", "-"}) {
    for (std::size_t at = cell.find(mark); at != cell.npos; at = cell.find(mark, at + 1)) {
      const TimeSpan span{trimmed(cell.substr(0, at)), trimmed(cell.substr(at + mark.size()))};
      if (is_time(span.start) && is_time(span.end)) return span;
    }
  }
  return std::nullopt;
}

std::optional<std::string> spell_day_number(std::string_view cell) {
  constexpr Seconds kDayOf1970 = 25569;
  const std::optional<double> days = parse_ungrouped(cell);
  if (!days || *days < 0 || *days >= kDayOf1970 + static_cast<double>(kEndOfLastYear) / kDay) return std::nullopt;
  const double exact = *days * kDay, slack = std::pow(0.1, decimals_of(cell)) * kDay / 2;
  Seconds time = std::llround(exact / kMinute) * kMinute;
  if (std::abs(exact - static_cast<double>(time)) > slack) time = std::llround(exact);
  const auto clock = [](Seconds of_day) {
    return fmt::format("{:02}:{:02}:{:02}", of_day / kHour, of_day / kMinute % 60, of_day % kMinute);
  };
  if (time <= kDay) return clock(time);
  const std::string date = format_date(time / kDay - kDayOf1970);
  return time % kDay == 0 ? date : date + ' ' + clock(time % kDay);
}

void StampShortCut::remember(std::string_view text, const Stamp& stamp) {
  length_ = 0;
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos || colon < 3 || text[colon - 3] == '+' || text[colon - 3] == '-') return;
  minutes_at_ = colon + 1;
  const std::size_t length = text.size() > colon + 3 && text[colon + 3] == ':' ? 5 : 2;
  // These differ where a fraction of a second was rounded up.
  if (past_the_hour(text.substr(minutes_at_, length)) != floor_mod(stamp.clock, kHour)) return;
  text_ = text;
  length_ = length;
  hour_ = stamp.clock - floor_mod(stamp.clock, kHour);
  stamp_ = stamp;
}

std::optional<Stamp> parse_stamp(std::string_view text, DateOrder order) {
  consume(text, "'");  // A spreadsheet's sign for text.
  if (text.size() > 5 && (text[1] == ':' || text[2] == ':')) return parse_time_before_date(text, order);
  // 202403311330 is a date and time. As Unix milliseconds it would lie in 1976.
  const bool run_together = text.size() == 12 && text.starts_with("20");
  if (std::optional<Stamp> stamp = parse_unix_time(text); stamp && !run_together) return stamp;

  std::string_view after_weekday = text;
  std::optional<Stamp> stamp = consume_date(text, order);
  // A weekday in another language: "Mo., 15.01.2024", "mardi 16/01/2024".
  if (const std::string_view word = stamp ? "" : consume_letters(after_weekday); is_weekday(word)) {
    skip_spaces_and(text = after_weekday, ",");
    stamp = consume_date(text, order);
  }
  if (!stamp || text.empty()) return stamp;
  skip_spaces_and(text, ",(");
  std::string_view rest = text;
  if (const std::string_view word = consume_letters(rest); is_weekday(word) || lower_case(word) == "at") {
    skip_spaces_and(text = rest, ",)");
    if (text.empty()) return stamp;
  }
  skip_spaces_and(text, "Tt_,");
  const std::optional<Seconds> time = consume_time_of_day(text, stamp->rounded);
  if (!time) return std::nullopt;
  stamp->clock += *time;
  stamp->has_time_of_day = true;
  if (text.empty() || text == "Uhr") return stamp;
  stamp->utc_offset = parse_stated_offset(trimmed(text));
  return stamp->utc_offset ? stamp : std::nullopt;
}

bool is_time_of_day(std::string_view text) {
  bool rounded = false;
  // Without a colon or letters it could be a reading, such as 13.30.
  if (text.find_first_of(":mM") == std::string_view::npos || !consume_time_of_day(text, rounded)) return false;
  return text.empty() || text == "Uhr" || parse_stated_offset(trimmed(text));
}

std::optional<Seconds> parse_utc_offset(std::string_view text) {
  const bool named = consume_word(text, "z") || consume_word(text, "utc") || consume_word(text, "gmt");
  if (named && text.empty()) return 0;
  const char sign = consume_one_of(text, "+-");
  const Digits hours = consume_digits(text, 2);
  consume(text, ":");
  const Digits minutes = consume_digits(text, 2);
  if (sign == 0 || !text.empty() || hours.count == 0 || hours.value > 14 || minutes.count == 1 || minutes.value > 59) {
    return std::nullopt;
  }
  return (sign == '-' ? -1 : 1) * (hours.value * kHour + minutes.value * kMinute);
}

}  // namespace wattsplit::inline data
