#pragma once

#include "data/frame.h"
#include "data/source.h"
#include "data/weather/temperature.h"
#include "support/json_fwd.h"

namespace wattsplit::home {

struct ProfileFiles {
  Source meter;                     ///< Its `columns` are not looked at.
  std::vector<Source> more_meters;  ///< Further files of the same meter.
  std::optional<Source> weather;    ///< Without it, the temperature is sought in the meter's file.
  std::optional<std::string> timezone;
  std::optional<std::string> weather_zone;  ///< For `take`.
  std::optional<double> missing;            ///< A value that means no reading of the mains.
  std::vector<std::string> mains;           ///< Headers to sum. By default, they are guessed.
  std::optional<std::string> temperature;   ///< Likewise.
  std::optional<TemperatureScale> scale;    ///< By default, as the file states.

  /// Sets `mains` and `temperature` from the headers under those names. Throws InputError on any other.
  void name_columns(const std::map<std::string, std::vector<std::string>>& columns);
  /// Opens the files, tells the weather's from the meter's by their headers, and reads the latter as `meter` says.
  /// Throws InputError on bad input.
  void take(const std::vector<std::filesystem::path>& files);
  void take_weather(const std::filesystem::path& file);
  /// All but the files' names. `reading` are the options that `meter` was made from.
  Json settings(const Json& reading) const;
};

/// A frame with "mains" and, if there is one, "temperature" in °C. Its notes say which columns were taken.
/// Throws InputError on bad input.
Frame read_for_profile(const ProfileFiles& files);

}  // namespace wattsplit::home
