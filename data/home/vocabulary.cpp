#include "data/home/vocabulary.h"

#include <fmt/format.h>

#include <algorithm>

#include "data/formats/houses.h"
#include "data/table/text.h"

namespace wattsplit::inline data {
namespace {

const std::string& name_of(const Channel& channel) { return channel.label.empty() ? channel.header : channel.label; }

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
  return !is_export(channel) &&
         (has_word(channel.header, {"pv", "pv1", "pv2", "generation", "generated", "production", "produced", "inverter",
                                    "yield", "photovoltaic"}) ||
          (has_word(channel.header, {"solar", "solar2"}) && !has_word(channel.header, {"pump"})));
}

bool is_export(const Channel& channel) {
  return has_word(name_of(channel), {"export", "exported", "returned", "injectie", "injection", "feed in"});
}

bool is_import(const Channel& channel) {
  return has_word(name_of(channel), {"import", "imported", "afname", "offtake", "mains", "from grid",
                                     "grid consumption", "grid l1", "grid l2", "grid l3"}) ||
         target_name(channel) == "grid";
}

bool is_labelled_mains(const Channel& channel) { return usual_name(channel.label) == "mains"; }

bool is_named_mains(const Channel& channel) {
  return is_import(channel) || has_word(name_of(channel), {"aggregate", "whole house", "whole home"});
}

bool has_general_name(const Channel& channel) {
  const std::string name = target_name(channel);
  return std::ranges::all_of(words_of(name), [&](std::string_view word) {
    return has_word(word, {"load", "total", "house", "household", "home", "main", "net", "global", "meter", "site",
                           "consumption", "usage", "demand", "electricity"}) ||
           (is_phase(channel) && has_word(word, {"phase", "l1", "l2", "l3", "a", "b", "c", "1", "2", "3"}));
  });
}

bool names_an_appliance(const Channel& channel) {
  return has_word(
      target_name(channel),
      {"fridge", "freezer", "kettle",  "microwave", "washer",          "washing",   "dishwasher", "dryer",
       "oven",   "hob",     "toaster", "tv",        "lighting",        "heat pump", "heater",     "boiler",
       "shower", "ev",      "charger", "wallbox",   "air conditioner", "computer",  "router",     "battery"});
}

bool is_phase(const Channel& channel) {
  const std::string& header = channel.header;
  const bool names_all =
      has_word(header, {"3 phase", "three phase", "single phase", "total"}) && !has_word(header, {"l1", "l2", "l3"});
  return (has_word(header, {"l1", "l2", "l3", "phase"}) && !names_all) || header.ends_with("(A)") ||
         header.ends_with("(B)") || header.ends_with("(C)");
}

bool is_share(const Channel& channel) {
  return is_phase(channel) || has_word(channel.header, {"t1", "t2", "t3", "tariff"}) ||
         (is_named_mains(channel) && has_word(channel.header, {"1", "2", "3", "dag", "nacht", "day", "night"}));
}

bool names_energy(const Channel& channel) {
  return has_word(channel.header, {"energy"}) && !has_word(channel.header, {"power", "demand", "current"});
}

bool may_name_energy(const Channel& channel) {
  return has_word(channel.header, {"energy", "consumption", "usage", "volume", "quantity"}) &&
         !has_word(channel.header, {"power", "demand", "current"});
}

}  // namespace wattsplit::inline data
