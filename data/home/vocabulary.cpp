#include "data/home/vocabulary.h"

#include <fmt/format.h>

#include <algorithm>

#include "data/formats/houses.h"
#include "data/table/text.h"
#include "data/table/words.h"

namespace wattsplit::inline data {
namespace {

const std::string& name_of(const Channel& channel) { return channel.label.empty() ? channel.header : channel.label; }

bool says(const Channel& channel, Topic topic) {
  return mentions(channel.header, topic) || mentions(channel.label, topic) || mentions(channel.remarks, topic);
}

}  // namespace

std::string target_name(const Channel& channel) {
  const std::string spaced = spaced_words(name_of(channel));
  std::vector<std::string_view> words = words_of(spaced);
  std::erase_if(words, [](std::string_view word) {
    return unit_in_header(word) || has_word(word, {"sensor", "power", "energy", "active", "apparent"});
  });
  const std::string name = usual_name(fmt::to_string(fmt::join(words, "_")));
  return name.empty() || name == "mains" || name == "time" || name == "home" ? "load" : name;
}

bool is_production(const Channel& channel) {
  return !is_export(channel) && says(channel, Topic::production) && !has_word(channel.header, {"pump"});
}

// A column that is called both, as "Import/Export" is, holds their balance.
bool is_export(const Channel& channel) {
  return says(channel, Topic::export_) &&
         !(says(channel, Topic::import) && has_word(channel.header, {"import", "bezug"}));
}

bool is_import(const Channel& channel) {
  return (says(channel, Topic::import) && !is_export(channel)) || target_name(channel) == "grid";
}

bool is_labelled_mains(const Channel& channel) { return usual_name(channel.label) == "mains"; }

bool is_named_mains(const Channel& channel) { return is_import(channel) || mentions(name_of(channel), Topic::whole); }

bool has_general_name(const Channel& channel) {
  const std::string name = target_name(channel);
  const bool is_of_phase = is_phase(channel);
  return std::ranges::all_of(words_of(name), [&](std::string_view word) {
    return mentions(word, Topic::general) || mentions(word, Topic::use) || mentions(word, Topic::energy) ||
           has_word(word, {"in", "en", "de"}) ||
           (is_of_phase && (mentions(word, Topic::phase) || has_word(word, {"a", "b", "c", "1", "2", "3"})));
  });
}

bool is_net(const Channel& channel) { return mentions(channel.header, Topic::net); }

bool names_an_appliance(const Channel& channel) { return mentions(target_name(channel), Topic::appliance); }

bool is_phase(const Channel& channel) {
  const std::string& header = channel.header;
  const bool names_all =
      has_word(header, {"3 phase", "three phase", "single phase", "total"}) && !has_word(header, {"l1", "l2", "l3"});
  return (mentions(header, Topic::phase) && !names_all) || header.ends_with("(A)") || header.ends_with("(B)") ||
         header.ends_with("(C)");
}

bool is_tariff(const Channel& channel) {
  const std::string& header = channel.header;
  if (has_word(header, {"1 8 0", "2 8 0"})) return false;  // The codes of the totals over all tariffs.
  const bool has_direction = is_named_mains(channel) || is_export(channel) ||
                             (mentions(header, Topic::use) && !has_word(header, {"1", "2", "3"}));
  return mentions(header, Topic::tariff) || (has_direction && mentions(header, Topic::rate));
}

bool is_share(const Channel& channel) { return is_phase(channel) || is_tariff(channel); }

bool names_energy(const Channel& channel) {
  return mentions(channel.header, Topic::energy) && !mentions(channel.header, Topic::power);
}

bool may_name_energy(const Channel& channel) {
  return names_energy(channel) || ((mentions(channel.header, Topic::use) || mentions(channel.header, Topic::amount)) &&
                                   !mentions(channel.header, Topic::power));
}

}  // namespace wattsplit::inline data
