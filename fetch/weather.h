#pragma once

#include <string>

#include "data/time/time.h"
#include "fetch/catalogue.h"

namespace wattsplit::inline downloads {

struct WeatherService {
  std::string provider;
  std::string url;             ///< With {latitude}, {longitude}, {from} and {to} to fill in; or {station} and {year}.
  std::string date_separator;  ///< What it wants between year, month and day.
  Day first_day = 0;
};

/// The files of hourly weather for the request's place and days. Throws InputError if those are missing or impossible.
std::vector<RemoteFile> weather_files(const WeatherService& service, const FetchRequest& request);

}  // namespace wattsplit::inline downloads
