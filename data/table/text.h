#pragma once

// ASCII helpers that, unlike <cctype>, do not depend on the locale.

#include <string>
#include <string_view>
#include <vector>

namespace wattsplit::inline data {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }

inline constexpr std::string_view kNoBreakSpace = "\u00A0";
inline constexpr std::string_view kNarrowSpace = "\u202F";

/// Removes `prefix` from the front of `text`, if it is there.
constexpr bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Likewise for one space, of any of the kinds that spreadsheets write.
constexpr bool consume_space(std::string_view& text) {
  return consume(text, " ") || consume(text, "\t") || consume(text, kNoBreakSpace) || consume(text, kNarrowSpace);
}

/// Without spaces at either end.
std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
/// The runs of letters and digits.
std::vector<std::string_view> words_of(std::string_view text);
/// In lower case, without spaces, hyphens, underscores and quotes.
std::string simplified(std::string_view text);
/// " mean power kw " from "meanPower (kW)": lower-case words with a space on each side.
std::string spaced_words(std::string_view text);
/// True if `text` holds one of the words or phrases, which are lower-case.
bool has_word(std::string_view text, std::initializer_list<std::string_view> words);
/// In quotes and cut to a length that suits a message, with control characters shown as "?".
std::string in_quotes(std::string_view text);

}  // namespace wattsplit::inline data
