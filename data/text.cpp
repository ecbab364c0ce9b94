#include "data/text.h"

#include <algorithm>

namespace wattsplit {

std::string_view trimmed(std::string_view text) {
  while (consume_space(text)) continue;
  while (text.ends_with(' ') || text.ends_with('\t') || text.ends_with(kNoBreakSpace)) {
    text.remove_suffix(text.ends_with(kNoBreakSpace) ? kNoBreakSpace.size() : 1);
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), to_lower);
  return lower;
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::size_t first = 0, end = 0; first < text.size(); first = ++end) {
    while (end < text.size() && (is_letter(text[end]) || is_digit(text[end]))) ++end;
    if (end > first) words.push_back(text.substr(first, end - first));
  }
  return words;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, '?');
  return '"' + shown + (text.size() > kLongest ? "...\"" : "\"");
}

}  // namespace wattsplit
