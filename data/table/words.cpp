#include "data/table/words.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <string>
#include <vector>

#include "data/table/text.h"
#include "support/json.h"

namespace wattsplit::inline data {

/// The text of vocabulary.json.
std::string_view vocabulary_table();

namespace {

// In the order of the enum.
constexpr auto kTopics = std::to_array<const char*>(
    {"import", "export", "production", "whole",  "use",   "general",  "net",      "appliance", "phase",
     "tariff", "rate",   "energy",     "amount", "power", "reactive", "apparent", "weather",   "no_electricity",
     "other",  "gas",    "number",     "time",   "hour",  "minute",   "start",    "end",       "aside",
     "unit",   "kind",   "zone",       "total"});

/// For each topic, its words with a space at each end that has no *.
std::vector<std::vector<std::string>> read_vocabulary() {
  const Json table = Json::parse(vocabulary_table());
  std::vector<std::vector<std::string>> topics;
  for (const char* topic : kTopics) {
    std::vector<std::string>& patterns = topics.emplace_back();
    for (const std::string word : table.at(topic)) {
      std::string pattern = (word.starts_with('*') ? "" : " ") + word + (word.ends_with('*') ? "" : " ");
      std::erase(pattern, '*');
      patterns.push_back(pattern);
    }
  }
  return topics;
}

}  // namespace

bool mentions(std::string_view text, Topic topic) {
  static const std::vector<std::vector<std::string>> topics = read_vocabulary();
  std::string words = spaced_words(text);
  // "A+" and "A-", the usual signs for the two directions, are not words.
  if (text.find_first_of("+-") != std::string_view::npos) {
    std::string signs = lower_case(text);
    std::ranges::replace_if(signs, [](char c) { return c != '+' && c != '-' && !is_letter(c) && c > 0; }, ' ');
    words.append("| ").append(signs).append(" ");
  }
  // Nearly every pattern fails on a letter that the text lacks, which is far quicker to look up than to search for.
  std::bitset<256> letters;
  for (const unsigned char letter : words) letters[letter] = true;
  return std::ranges::any_of(topics[static_cast<std::size_t>(topic)], [&](const std::string& pattern) {
    return std::ranges::all_of(pattern, [&](unsigned char letter) { return letters[letter]; }) &&
           words.find(pattern) != std::string::npos;
  });
}

}  // namespace wattsplit::inline data
