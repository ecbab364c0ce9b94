#include "data/formats/houses.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

// Each name, and its other spellings as `simplified` leaves them.
constexpr auto kSynonyms = std::to_array<std::array<std::string_view, 2>>({
    {"mains", " aggregate main wholehouse sitemeter "},
    {"fridge", " refrigerator fridgefreezer "},
    {"washer", " washingmachine washerdryer clotheswasher "},
    {"dryer", " tumbledryer clothesdryer drye "},
    {"dishwasher", " dishwasher dishwaser "},
    {"heat_pump", " heatpump "},
    {"lighting", " light lights lightingcircuit "},
    {"tv", " television "},
    {"air_conditioner", " air airconditioner airconditioning "},
});

}  // namespace

std::optional<int> whole_number(std::string_view text) {
  int number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

std::optional<int> number_after(std::string_view text, std::string_view prefix) {
  const std::string lower = lower_case(text);
  const std::size_t at = lower.rfind(prefix);
  if (at == std::string::npos) return std::nullopt;
  text.remove_prefix(at + prefix.size());
  consume(text, "_");
  return whole_number(text);
}

int choose_house(const Source& source, const std::set<int>& houses) {
  if (houses.empty()) throw InputError("{}: found no house in it", source.file.string());
  if (source.house ? houses.contains(*source.house) : houses.size() == 1) return source.house.value_or(*houses.begin());
  throw InputError("{}: {}{}", source.file.string(),
                   source.house ? fmt::format("it has no house {}; ", *source.house) : "it holds several houses; ",
                   source.advice("house", fmt::format("one of {}", fmt::join(houses, ", "))));
}

std::string usual_name(std::string_view label) {
  const std::string word = ' ' + simplified(label) + ' ';
  for (const auto& [name, others] : kSynonyms) {
    if (others.find(word) != std::string_view::npos) return std::string(name);
  }
  return fmt::to_string(fmt::join(words_of(spaced_words(label)), "_"));
}

void name_by_labels(std::span<Channel> channels, std::span<const int> numbers) {
  for (std::size_t i = 0; i < channels.size(); ++i) {
    const std::string& label = channels[i].label;
    const bool shared = std::ranges::count(channels, label, &Channel::label) > 1;
    channels[i].header = shared ? fmt::format("{}_{}", label, numbers[i]) : label;
  }
}

}  // namespace wattsplit::inline data
