#include "home/profile/read.h"

#include <algorithm>
#include <cmath>

#include "data/formats/catalogue.h"
#include "data/home/guess.h"
#include "data/load.h"
#include "data/power/derive.h"
#include "data/table/text.h"

namespace wattsplit::home {
namespace {

/// No home averages less than this, but one that is metered in kW or kWh and read as W does.
constexpr double kLeastPlausibleWatts = 20;

const ColumnReport* temperature_column(const ProfileFiles& files, const Source& source, const Inspection& inspection) {
  if (!files.temperature) return find_outdoor_temperature(source, inspection);
  const Catalogue catalogue(source);
  const std::string& header = catalogue.channel(*files.temperature).header;
  const auto found = std::ranges::find(inspection.columns, header, &ColumnReport::header);
  if (found == inspection.columns.end())
    throw InputError("{}: {} holds no numbers", source.file.string(), in_quotes(header));
  return &*found;
}

/// A day's one reading is its mean. Interpolating towards the next day's would put the weather half a day early.
void hold_for_the_day(Column& celsius, const Grid& grid) {
  for (std::size_t row = 0; row < celsius.size(); ++row) celsius[row] = celsius[row - row % grid.steps_per_day()];
}

void convert_temperature(Frame& frame, const ProfileFiles& files, const Source& source, const ColumnReport& column) {
  const std::string place = fmt::format("{}: {}", source.file.string(), in_quotes(column.header));
  Column& readings = frame.columns.at("temperature");
  if (std::isnan(mean_magnitude(readings))) {
    throw InputError("{} has no reading on the meter's days, {} to {}", place, format_date(frame.grid.first_day),
                     format_date(frame.grid.day(frame.grid.rows() - 1)));
  }
  const std::optional<TemperatureScale> scale = files.scale ? files.scale : stated_scale(column);
  try {
    to_celsius(readings, scale);
  } catch (const InputError& error) {
    throw InputError("{}: {}", place, error.what());
  }
  frame.notes.push_back(fmt::format("{} is taken for the outdoor temperature{}", place,
                                    !scale                                  ? ", in °C since nothing states its scale"
                                    : scale == TemperatureScale::fahrenheit ? ", and converted from °F"
                                    : scale == TemperatureScale::kelvin     ? ", and converted from K"
                                                                            : ""));
}

Frame load_daily_or_finer(const Home& home) {
  try {
    return load_home(home);
  } catch (const TooCoarse& error) {
    throw InputError("{}; a profile takes a reading a day at the least", error.finding);
  }
}

void check_unit(const Frame& frame, const Source& meter) {
  const Catalogue catalogue(meter);
  if (meter.unit || catalogue.channel(meter.columns[0].headers[0]).unit) return;
  if (const double watts = mean_magnitude(frame.column("mains")); watts < kLeastPlausibleWatts) {
    throw InputError("{}: read as W, the mains averages only {:.3g}; give the file's unit with --unit",
                     meter.file.string(), watts);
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
  Source meter = files.meter, weather = files.weather.value_or(files.meter);
  const Inspection of_meter = inspect(meter, files.timezone);
  const Inspection of_weather = files.weather ? inspect(weather, files.timezone) : of_meter;
  const ColumnReport* temperature = temperature_column(files, weather, of_weather);
  if (files.weather && temperature == nullptr) {
    throw InputError("{}: no header names a temperature; give it with --column temperature=HEADER",
                     weather.file.string());
  }
  std::vector<std::string> taken;
  if (temperature != nullptr && !files.weather) taken.push_back(temperature->header);
  const GuessedMains mains =
      files.mains.empty() ? guess_mains(meter, files.timezone, taken) : GuessedMains{files.mains, files.timezone};

  meter.columns = {{"mains", mains.headers, files.missing}};
  Home home{.timezone = mains.timezone, .sources = {meter}};
  if (of_meter.step < kMinute) home.step = kMinute;
  if (temperature != nullptr) {
    weather.columns = {{"temperature", {temperature->header}, {}, Quantity::weather}};
    home.sources.push_back(weather);
  }
  Frame frame = load_daily_or_finer(home);
  check_unit(frame, meter);

  std::vector<std::string> notes = mains.notes;
  for (const std::string& note : frame.notes) {
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);  // One file may have been read twice.
  }
  frame.notes = std::move(notes);
  if (temperature == nullptr) return frame;
  convert_temperature(frame, files, weather, *temperature);
  if (of_weather.step >= kDay) hold_for_the_day(frame.columns.at("temperature"), frame.grid);
  return frame;
}

}  // namespace wattsplit::home
