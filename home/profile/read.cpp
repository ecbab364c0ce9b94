#include "home/profile/read.h"

#include <algorithm>
#include <cmath>

#include "data/formats/catalogue.h"
#include "data/load.h"
#include "data/power/derive.h"
#include "data/table/text.h"

namespace wattsplit::home {
namespace {

/// A day's one reading is its mean. Interpolating towards the next day's would put the weather half a day early.
void hold_for_the_day(Column& celsius, const Grid& grid) {
  for (std::size_t row = 0; row < celsius.size(); ++row) celsius[row] = celsius[row - row % grid.steps_per_day()];
}

void prepare_temperature(Frame& frame, const ProfileFiles& files) {
  const WeatherFacts& facts = frame.weather.at("temperature");
  Column& readings = frame.columns.at("temperature");
  if (!facts.thermometer || std::isnan(mean_magnitude(readings))) {
    throw InputError("{} has no reading on the meter's days, {} to {}",
                     facts.thermometer ? facts.thermometer->place : "the temperature",
                     format_date(frame.grid.first_day), format_date(frame.grid.day(frame.grid.rows() - 1)));
  }
  const TemperatureScale scale = scale_of(*facts.thermometer, files.scale);
  convert(readings, scale, TemperatureScale::celsius);
  frame.notes.push_back(fmt::format("{} is taken for the outdoor temperature{}", facts.thermometer->place,
                                    !files.scale && !facts.thermometer->stated
                                        ? ", in °C since nothing states its scale"
                                    : scale == TemperatureScale::fahrenheit ? ", and converted from °F"
                                    : scale == TemperatureScale::kelvin     ? ", and converted from K"
                                                                            : ""));
  if (facts.interval >= kDay) hold_for_the_day(readings, frame.grid);
}

Frame load_daily_or_finer(const Home& home) {
  try {
    return load_home(home);
  } catch (const TooCoarse& error) {
    throw InputError("{}; a profile takes a reading a day at the least", error.finding);
  }
}

}  // namespace

void ProfileFiles::name_columns(const std::map<std::string, std::vector<std::string>>& columns) {
  for (const auto& [name, headers] : columns) {
    if (name == "mains") {
      mains = headers;
    } else if (name == "temperature" && headers.size() == 1) {
      temperature = headers[0];
    } else {
      throw InputError("--column {}: a profile reads the mains and one temperature", name);
    }
  }
}

Frame read_for_profile(const ProfileFiles& files) {
  Source meter = files.meter;
  meter.catalogue = meter.open();
  meter.columns = {{"mains", files.mains, files.missing}};
  Source weather = files.weather.value_or(meter);
  weather.zone_flag = "--weather-timezone";
  weather.date_order_in_doubt = meter.date_order;
  weather.decimal_in_doubt = meter.decimal;
  weather.catalogue = weather.open();
  const std::optional<std::string> temperature =
      files.temperature ? files.temperature : find_outdoor_temperature(weather);
  if (files.weather && !temperature) {
    throw InputError("{}: no header names a temperature; give it with --column temperature=HEADER",
                     weather.file.string());
  }
  Home home{.timezone = files.timezone ? files.timezone : meter.catalogue->recordings()[0]->local_zone,
            .sources = {meter},
            .finest_step = kMinute};
  if (temperature) {
    weather.columns = {{"temperature", {*temperature}, {}, Quantity::weather, !files.weather && !files.temperature}};
    home.sources.push_back(weather);
  }
  Frame frame = load_daily_or_finer(home);
  if (frame.has("temperature")) prepare_temperature(frame, files);
  return frame;
}

}  // namespace wattsplit::home
