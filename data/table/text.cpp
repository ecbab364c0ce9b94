#include "data/table/text.h"

#include <algorithm>

namespace wattsplit::inline data {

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
  // In UTF-8, these first bytes start the letters of other alphabets, such as "ä", and not signs such as "°" and "²".
  const auto width_of_letter = [&](std::size_t at) -> std::size_t {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte >= 0xC3 && byte <= 0xDF) return 2;
    if (byte >= 0xE4 && byte <= 0xED) return 3;
    return is_letter(text[at]) || is_digit(text[at]) ? 1 : 0;
  };
  std::vector<std::string_view> words;
  for (std::size_t first = 0, end = 0; first < text.size(); first = ++end) {
    while (end < text.size() && width_of_letter(end) > 0) end += width_of_letter(end);
    if (end > first) words.push_back(text.substr(first, end - first));
  }
  return words;
}

std::string simplified(std::string_view text) {
  std::string simple;
  while (!text.empty()) {
    if (consume_space(text)) continue;
    if (std::string_view("\n\r_-\"").find(text[0]) == std::string_view::npos) simple += to_lower(text[0]);
    text.remove_prefix(1);
  }
  return simple;
}

std::string spaced_words(std::string_view text) {
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  std::string spaced(1, ' ');
  for (const std::string_view word : words_of(text)) {
    for (std::size_t i = 0; i < word.size(); ++i) {
      // Two small letters must come before the capital, so that "kWh" stays whole.
      if (i >= 2 && is_lower(word[i - 2]) && is_lower(word[i - 1]) && to_lower(word[i]) != word[i]) spaced += ' ';
      spaced += to_lower(word[i]);
    }
    spaced += ' ';
  }
  return spaced;
}

bool has_word(std::string_view text, std::initializer_list<std::string_view> words) {
  const std::string spaced = spaced_words(text);
  return std::ranges::any_of(
      words, [&](std::string_view word) { return spaced.find(' ' + std::string(word) + ' ') != std::string::npos; });
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, '?');
  return '"' + shown + (text.size() > kLongest ? "...\"" : "\"");
}

}  // namespace wattsplit::inline data
