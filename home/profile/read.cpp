#include "home/profile/read.h"

#include <algorithm>
#include <cmath>

#include "data/formats/catalogue.h"
#include "data/load.h"
#include "data/power/derive.h"
#include "data/table/layout.h"
#include "data/table/text.h"
#include "support/json.h"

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

/// What a file's head says of its content.
struct Glance {
  std::filesystem::path file;
  std::vector<std::string> headers;
  bool has_power = false;
  bool has_temperature = false;
};

Glance glance_at(const std::filesystem::path& file, const ProfileFiles& files) {
  Source source = files.meter;
  source.file = file;
  std::shared_ptr<const Catalogue> catalogue;
  try {
    catalogue = source.open();
  } catch (const InputError&) {
    return {file, {file.string()}, false, true};  // The meter's options do not suit it. Reading it says any more.
  }
  Glance glance{file, headers_of(catalogue->channels())};
  for (const Channel& channel : catalogue->channels()) {
    const bool is_named = matching_headers(files.mains, channel.header).size() == 1;
    glance.has_power |=
        channel.listed && (is_named || channel.label == "mains" || (channel.unit && channel.label.empty()));
    glance.has_temperature |=
        channel.listed && (channel.header == files.temperature || is_outdoor_temperature(channel.header, channel));
  }
  return glance;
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

// The files that have the first one's headers are the meter's, and so are others that state power or energy and no
// temperature. What is left is the weather's. In a folder it may come first, and then has no reading of power.
void ProfileFiles::take(const std::vector<std::filesystem::path>& files) {
  std::vector<Glance> glances;
  glances.reserve(files.size());
  for (const std::filesystem::path& file : files)
    glances.push_back(files.size() > 1 ? glance_at(file, *this) : Glance{file});
  std::ranges::stable_partition(glances, [](const Glance& one) { return !one.has_temperature || one.has_power; });
  std::vector<std::filesystem::path> weathers;
  meter.file = glances[0].file;
  for (const Glance& other : std::span(glances).subspan(1)) {
    if (other.headers == glances[0].headers || (other.has_power && !other.has_temperature)) {
      more_meters.emplace_back(meter).file = other.file;
    } else {
      weathers.push_back(other.file);
    }
  }
  if (weathers.size() > 1) {
    throw InputError(
        "{} and {} are both unlike the meter's file, but only one can be the weather; several go as one pattern in "
        "quotes, such as 'weather_*.csv'",
        weathers[0].string(), weathers[1].string());
  }
  if (!weathers.empty()) take_weather(weathers[0]);
}

void ProfileFiles::take_weather(const std::filesystem::path& file) {
  weather = {.file = file, .timezone = weather_zone, .wording = meter.wording};
}

Json ProfileFiles::settings(const Json& reading) const {
  return {{"reading", reading},
          {"timezone", timezone.value_or("")},
          {"weather timezone", weather && weather->timezone ? *weather->timezone : weather_zone.value_or("")},
          {"missing", missing ? Json(*missing) : Json()},
          {"mains", mains},
          {"temperature", temperature.value_or("")},
          {"temperature unit", scale ? scale_name(*scale) : ""}};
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
            .finest_step = kMinute,
            .uses_outflows = true};
  const SourceColumn thermometer{
      "temperature", {temperature.value_or("")}, {}, Quantity::weather, !files.weather && !files.temperature};
  weather.columns = {thermometer};
  if (temperature) home.sources.push_back(weather);
  for (Source more : files.more_meters) {
    more.catalogue = more.open();
    more.columns = meter.columns;
    if (temperature && !files.weather && !more.catalogue->find(*temperature).empty())
      more.columns.push_back(thermometer);
    home.sources.push_back(std::move(more));
  }
  Frame frame = load_daily_or_finer(home);
  if (frame.has("temperature")) prepare_temperature(frame, files);
  return frame;
}

}  // namespace wattsplit::home
