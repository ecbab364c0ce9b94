#include "data/power/measure.h"

#include <array>

#include "data/power/units.h"
#include "data/table/text.h"

namespace wattsplit::inline data {
namespace {

bool names_weather(std::string_view header) {
  return header.find("°") != std::string_view::npos ||
         has_word(header, {"temp", "temperature", "humidity", "hum", "irradiance", "radiation", "ghi", "precipitation",
                           "precip", "rain", "rainfall", "snow", "wind", "windspeed", "pressure", "dew", "dewpoint",
                           "cloud", "visibility"});
}

bool names_something_else(std::string_view header) {
  return has_word(header, {"voltage",   "volt", "volts",  "v",        "amps",      "ampere", "hz",
                           "frequency", "pf",   "factor", "id",       "issues",    "index",  "unnamed",
                           "serial",    "year", "month",  "latitude", "longitude", "m3",     "ean"}) ||
         (has_word(header, {"current"}) && !has_word(header, {"power", "consumption", "usage"})) ||
         (words_of(header).size() == 1 && has_word(header, {"day", "weekday", "hour", "minute", "time", "date"}));
}

}  // namespace

std::string_view measure_name(Measure measure) {
  constexpr auto kNames = std::to_array<std::string_view>({"active", "apparent", "reactive", "weather", "other"});
  return kNames[static_cast<std::size_t>(measure)];
}

Measure measure_in_header(std::string_view header) {
  if (has_word(header, {"w m", "w m2", "wh m", "wh m2"})) return Measure::weather;
  if (simplified(header).empty() || has_word(header, {"cost", "price", "flag"})) return Measure::other;
  // A unit of power outweighs the words, as in "Wind turbine (kW)".
  if (!unit_in_header(header)) {
    if (names_weather(header)) return Measure::weather;
    if (names_something_else(header)) return Measure::other;
  }
  if (has_word(header, {"reactive", "var", "kvar", "mvar", "varh", "kvarh"})) return Measure::reactive;
  if (has_word(header, {"apparent", "va", "kva", "mva", "vah", "kvah", "volt ampere", "volt amperes"})) {
    return Measure::apparent;
  }
  return Measure::active;
}

}  // namespace wattsplit::inline data
