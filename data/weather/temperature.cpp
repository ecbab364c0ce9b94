#include "data/weather/temperature.h"

#include <algorithm>
#include <array>

#include "data/formats/catalogue.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr std::array<std::string_view, 3> kScaleNames = {"C", "F", "K"};  // In the order of the enum.
constexpr double kColdestKelvin = 200;

bool has_degrees(std::string_view text) { return text.find("°C") != text.npos || text.find("°F") != text.npos; }

}  // namespace

TemperatureScale parse_scale(std::string_view text) {
  const auto found = std::ranges::find(kScaleNames, text);
  if (found == kScaleNames.end()) throw InputError("unknown temperature unit {}; use C, F or K", in_quotes(text));
  return static_cast<TemperatureScale>(found - kScaleNames.begin());
}

std::string_view scale_name(TemperatureScale scale) { return kScaleNames[static_cast<std::size_t>(scale)]; }

double to_celsius(double reading, TemperatureScale scale) {
  if (scale == TemperatureScale::fahrenheit) return (reading - 32) * 5 / 9;
  return scale == TemperatureScale::kelvin ? reading - 273.15 : reading;
}

void convert(std::span<float> readings, TemperatureScale from, TemperatureScale to) {
  if (from == to) return;
  const double zero = to_celsius(0, to), degree = to_celsius(1, to) - zero;
  for (float& reading : readings) reading = static_cast<float>((to_celsius(reading, from) - zero) / degree);
}

bool is_air_temperature(double celsius) { return celsius >= -70 && celsius <= 60; }

bool is_outdoor_temperature(std::string_view name, const Channel& channel) {
  if (name == "temperature" || channel.label == "temperature") return true;
  const std::string header = fmt::format("{} {}", name, channel.header), &unit = channel.other_unit;
  const bool names_it = has_word(header, {"temp", "temperature", "tempc", "tempf", "tavg", "t2m"}) ||
                        has_degrees(unit) || has_degrees(header);
  return names_it && !unit.ends_with('%') &&
         !has_word(header, {"dew",   "dewpoint", "apparent", "feels",  "wet",    "min",    "high",
                            "low",   "max",      "flag",     "indoor", "inside", "room",   "device",
                            "water", "soil",     "setpoint", "flow",   "tank",   "boiler", "oven"});
}

std::optional<std::string> find_outdoor_temperature(const Source& source) {
  std::vector<Channel> found = source.open()->channels();
  const auto labelled = std::ranges::find(found, "temperature", &Channel::label);
  if (labelled != found.end()) return labelled->header;
  std::erase_if(found, [](const Channel& channel) { return !channel.listed || !is_outdoor_temperature("", channel); });
  const auto drop_unless_all = [&](auto test) {
    if (!std::ranges::all_of(found, test)) std::erase_if(found, test);
  };
  drop_unless_all([](const Channel& channel) { return channel.doubtful; });
  drop_unless_all([](const Channel& channel) {
    return !has_word(channel.header, {"outdoor", "outside", "out", "external", "air"});
  });
  if (found.size() > 1) {
    throw InputError("{}: both {} and {} could be the outdoor temperature; name it with {}", source.file.string(),
                     in_quotes(found[0].header), in_quotes(found[1].header), source.naming("temperature", "HEADER"));
  }
  return found.empty() ? std::nullopt : std::optional(found[0].header);
}

std::optional<TemperatureScale> stated_scale(const Channel& channel) {
  // The unit comes first, since a known service's readings have been converted whatever the header says.
  for (const std::string& text : {channel.other_unit, channel.header}) {
    if (has_word(text, {"c", "degc", "tempc", "celsius"}) || text.find("℃") != text.npos)
      return TemperatureScale::celsius;
    if (has_word(text, {"f", "degf", "tempf", "fahrenheit"}) || text.find("℉") != text.npos)
      return TemperatureScale::fahrenheit;
    if (has_word(text, {"k", "kelvin"})) return TemperatureScale::kelvin;
  }
  return std::nullopt;
}

TemperatureScale likeliest_scale(double warmest) {
  constexpr double kHottestSummer = 47;
  if (warmest > kColdestKelvin) return TemperatureScale::kelvin;
  return warmest > kHottestSummer ? TemperatureScale::fahrenheit : TemperatureScale::celsius;
}

TemperatureScale scale_of(const Thermometer& thermometer, std::optional<TemperatureScale> given,
                          TemperatureScale expected, double hottest_celsius) {
  const auto& [place, stated, coldest, warmest] = thermometer;
  const TemperatureScale shown = warmest > kColdestKelvin    ? TemperatureScale::kelvin
                                 : warmest > hottest_celsius ? TemperatureScale::fahrenheit
                                                             : TemperatureScale::celsius;
  if (!given && !stated && shown != expected) {
    throw InputError(
        "{} runs from {:g} to {:g}, which may not be in {}{}, and nothing states its scale; give --temperature-unit C, "
        "F or K",
        place, coldest, warmest, expected == TemperatureScale::kelvin ? "" : "°", scale_name(expected));
  }
  const TemperatureScale scale = given.value_or(stated.value_or(expected));
  for (const float reading : {coldest, warmest}) {
    if (is_air_temperature(to_celsius(reading, scale))) continue;
    throw InputError("{} reaches {:.0f} °C, which is no air temperature; give its scale with --temperature-unit", place,
                     to_celsius(reading, scale));
  }
  return scale;
}

}  // namespace wattsplit::inline data
