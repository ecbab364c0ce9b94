#include "data/weather/temperature.h"

#include <fmt/format.h>

#include <algorithm>

#include "data/formats/catalogue.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr float kColdestAir = -70;
constexpr float kHottestAir = 60;
/// Any two months in °F pass this, except in the far north.
constexpr float kHottestUnstated = 40;

bool has_degrees(std::string_view text) { return text.find("°C") != text.npos || text.find("°F") != text.npos; }

bool may_be_outdoor_temperature(const ColumnReport& column) {
  const bool names_it = has_word(column.header, {"temp", "temperature", "tempc", "tempf", "tavg", "t2m"}) ||
                        has_degrees(column.unit) || has_degrees(column.header);
  return names_it && column.readings > 0 && !column.unit.ends_with('%') &&
         !has_word(column.header, {"dew", "dewpoint", "apparent", "feels", "wet", "min", "max", "flag", "indoor",
                                   "inside", "room", "device", "water", "soil", "setpoint"});
}

}  // namespace

TemperatureScale parse_scale(std::string_view text) {
  if (text == "C") return TemperatureScale::celsius;
  if (text == "F") return TemperatureScale::fahrenheit;
  if (text == "K") return TemperatureScale::kelvin;
  throw InputError("unknown temperature unit {}; use C, F or K", in_quotes(text));
}

const ColumnReport* find_outdoor_temperature(const Source& source, const Inspection& inspection) {
  const Catalogue catalogue(source);
  const auto labelled = std::ranges::find(catalogue.channels(), "temperature", &Channel::label);
  std::vector<const ColumnReport*> found;
  for (const ColumnReport& column : inspection.columns) {
    if (labelled != catalogue.channels().end() ? column.header == labelled->header : may_be_outdoor_temperature(column))
      found.push_back(&column);
  }
  const auto may_be_indoors = [](const ColumnReport* column) {
    return !has_word(column->header, {"outdoor", "outside", "out", "external", "air"});
  };
  if (!std::ranges::all_of(found, may_be_indoors)) std::erase_if(found, may_be_indoors);
  if (found.size() > 1) {
    throw InputError("{}: both {} and {} could be the outdoor temperature; name it with --column temperature=HEADER",
                     source.file.string(), in_quotes(found[0]->header), in_quotes(found[1]->header));
  }
  return found.empty() ? nullptr : found[0];
}

std::optional<TemperatureScale> stated_scale(const ColumnReport& column) {
  // The unit comes first, since a known service's readings have been converted whatever the header says.
  for (const std::string& text : {column.unit, column.header}) {
    if (has_word(text, {"c", "degc", "tempc", "celsius"}) || text.find("℃") != text.npos)
      return TemperatureScale::celsius;
    if (has_word(text, {"f", "degf", "tempf", "fahrenheit"}) || text.find("℉") != text.npos)
      return TemperatureScale::fahrenheit;
    if (has_word(text, {"k", "kelvin"})) return TemperatureScale::kelvin;
  }
  return std::nullopt;
}

void to_celsius(Column& readings, std::optional<TemperatureScale> scale) {
  for (float& reading : readings) {
    const float stated = reading;
    if (scale == TemperatureScale::fahrenheit) reading = (reading - 32) * 5 / 9;
    if (scale == TemperatureScale::kelvin) reading -= 273.15F;
    if (!scale && reading > kHottestUnstated) {
      throw InputError("it reaches {:.1f}, and nothing states its scale; give --temperature-unit C, F or K", stated);
    }
    if (reading < kColdestAir || reading > kHottestAir) {
      throw InputError(
          "it reaches {:.1f} °C, which is no air temperature; check its scale (--temperature-unit), and empty any "
          "cells that hold a code for no reading",
          reading);
    }
  }
}

}  // namespace wattsplit::inline data
