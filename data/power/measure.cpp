#include "data/power/measure.h"

#include <array>

#include "data/power/units.h"
#include "data/table/text.h"
#include "data/table/words.h"

namespace wattsplit::inline data {
namespace {

bool names_weather(std::string_view header) {
  return header.find("°") != std::string_view::npos || mentions(header, Topic::weather);
}

bool names_something_else(std::string_view header) {
  return mentions(header, Topic::other) || mentions(header, Topic::number) || header.find("m³") != header.npos ||
         (has_word(header, {"current"}) && !has_word(header, {"power"}) && !mentions(header, Topic::use)) ||
         (words_of(header).size() == 1 &&
          (mentions(header, Topic::hour) || has_word(header, {"day", "weekday", "minute", "time", "date"})));
}

}  // namespace

std::string_view measure_name(Measure measure) {
  constexpr auto kNames = std::to_array<std::string_view>({"active", "apparent", "reactive", "weather", "other"});
  return kNames[static_cast<std::size_t>(measure)];
}

Measure measure_in_header(std::string_view header) {
  if (has_word(header, {"w m", "w m2", "wh m", "wh m2"})) return Measure::weather;
  if (simplified(header).empty() || mentions(header, Topic::no_electricity)) return Measure::other;
  // Gas may be counted in kWh too, but a gas boiler takes electricity.
  if (mentions(header, Topic::gas) && !mentions(header, Topic::appliance) &&
      is_energy(unit_in_header(header).value_or(Unit::kwh)))
    return Measure::other;
  // A unit of power outweighs the words, as in "Wind turbine (kW)".
  if (!unit_in_header(header)) {
    if (names_weather(header)) return Measure::weather;
    if (names_something_else(header)) return Measure::other;
  }
  if (mentions(header, Topic::reactive)) return Measure::reactive;
  if (mentions(header, Topic::apparent)) return Measure::apparent;
  return Measure::active;
}

}  // namespace wattsplit::inline data
