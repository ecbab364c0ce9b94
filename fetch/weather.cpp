#include "fetch/weather.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>

#include "support/json.h"

namespace wattsplit::inline downloads {
namespace {

/// To four decimals, or 11 m: far finer than any provider's grid, and never in exponent form.
std::string format_degrees(std::string_view option, double degrees, double limit) {
  if (std::isnan(degrees) || std::abs(degrees) > limit) {
    throw InputError("{}: {} is not from -{} to {} degrees", option, degrees, limit, limit);
  }
  return fmt::format("{}", std::round(degrees * 1e4) / 1e4 + 0.0);  // Adding zero turns -0 into 0.
}

void check_days(const WeatherService& service, Day from, Day to) {
  if (from > to) throw InputError("--from {} is after --to {}", format_date(from), format_date(to));
  if (from < service.first_day) {
    throw InputError("--from: the weather of {} starts on {}", service.provider, format_date(service.first_day));
  }
  const Day today = floor_div(std::time(nullptr), kDay);
  if (to > today)
    throw InputError("--to: {} is in the future; today is {} in UTC", format_date(to), format_date(today));
}

std::string format_for(const WeatherService& service, Day day) {
  const Date date = date_of(day);
  return fmt::format("{1}{0}{2:02}{0}{3:02}", service.date_separator, date.year, date.month, date.day);
}

std::vector<RemoteFile> station_files(const WeatherService& service, const FetchRequest& request) {
  if (request.latitude || request.longitude || request.station.empty() || request.from.empty() || request.to.empty())
    throw InputError("{} needs --station, --from and --to, and takes no coordinates", service.provider);
  constexpr std::size_t kLengthOfId = 11;
  const auto is_of_id = [](char c) { return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || c == '-'; };
  if (request.station.size() != kLengthOfId || !std::ranges::all_of(request.station, is_of_id))
    throw InputError("--station: an id has eleven capitals and digits, like USW00014732");
  const Day from = in_context("--from", [&] { return parse_date(request.from); });
  const Day to = in_context("--to", [&] { return parse_date(request.to); });
  check_days(service, from, to);
  std::vector<RemoteFile> files;
  for (int year = date_of(from).year; year <= date_of(to).year; ++year) {
    const std::string url =
        fmt::format(fmt::runtime(service.url), fmt::arg("station", request.station), fmt::arg("year", year));
    files.push_back({.name = url.substr(url.rfind('/') + 1), .url = url});
  }
  return files;
}

RemoteFile file_of_place(const WeatherService& service, const FetchRequest& request) {
  if (!request.station.empty())
    throw InputError("{} has no stations; give --provider ghcnh, or coordinates", service.provider);
  if (!request.latitude || !request.longitude || request.from.empty() || request.to.empty()) {
    throw InputError("weather needs all of --latitude, --longitude, --from and --to");
  }
  const std::string latitude = format_degrees("--latitude", *request.latitude, 90);
  const std::string longitude = format_degrees("--longitude", *request.longitude, 180);
  const Day from = in_context("--from", [&] { return parse_date(request.from); });
  const Day to = in_context("--to", [&] { return parse_date(request.to); });
  check_days(service, from, to);

  // The name holds the whole question, so that one answer is never taken for another's.
  return {
      .name =
          fmt::format("{}_{}_{}_{}_{}.csv", service.provider, latitude, longitude, format_date(from), format_date(to)),
      .url = fmt::format(fmt::runtime(service.url), fmt::arg("latitude", latitude), fmt::arg("longitude", longitude),
                         fmt::arg("from", format_for(service, from)), fmt::arg("to", format_for(service, to)))};
}

}  // namespace

std::vector<RemoteFile> weather_files(const WeatherService& service, const FetchRequest& request) {
  if (service.url.find("{station}") != std::string::npos) return station_files(service, request);
  return {file_of_place(service, request)};
}

}  // namespace wattsplit::inline downloads
