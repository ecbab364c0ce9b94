#include "data/time/place.h"

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <numbers>
#include <sstream>

namespace wattsplit::inline data {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;
constexpr double kRadiansPerDegree = kTurn / 360;

/// How far the year has gone, as an angle that is 0 on the first of January.
double year_angle(double day) { return kTurn * day / 365.2422; }

/// "+4723" or "-1181434": a sign, the degrees, the minutes and perhaps the seconds.
double parse_angle(const std::string& text, std::size_t digits_of_degrees) {
  const double size =
      std::stoi(text.substr(1, digits_of_degrees)) + std::stoi(text.substr(1 + digits_of_degrees, 2)) / 60.0;
  return text[0] == '-' ? -size : size;
}

/// zone.tab has a country, coordinates and a zone in each line.
std::map<std::string, Place> read_places() {
  const char* folder = std::getenv("TZDIR");
  std::ifstream table(std::filesystem::path(folder != nullptr ? folder : "/usr/share/zoneinfo") / "zone.tab");
  std::map<std::string, Place> places;
  for (std::string line, country, angles, zone; std::getline(table, line);) {
    if (line.starts_with('#') || !(std::istringstream(line) >> country >> angles >> zone)) continue;
    places[zone] = {parse_angle(angles, 2), parse_angle(angles.substr(angles.find_first_of("+-", 1)), 3)};
  }
  return places;
}

}  // namespace

std::optional<Place> place_of(const Zone& zone) {
  static const std::map<std::string, Place> places = read_places();
  const auto found = places.find(Zone::current_name(zone.name()));
  return found == places.end() ? std::nullopt : std::optional(found->second);
}

SunPath::SunPath(const Place& place, Day day, Seconds utc_offset)
    : sin_latitude_(std::sin(place.latitude * kRadiansPerDegree)),
      cos_latitude_(std::cos(place.latitude * kRadiansPerDegree)) {
  const double since_equinox = year_angle(static_cast<double>(day) - 79.5);
  const double declination = 23.44 * kRadiansPerDegree * std::sin(since_equinox);
  sin_declination_ = std::sin(declination);
  cos_declination_ = std::cos(declination);
  // The equation of time: a sundial runs ahead by this many minutes, through the orbit's tilt and its eccentricity.
  const double ahead = 9.87 * std::sin(2 * since_equinox) - 7.67 * std::sin(year_angle(static_cast<double>(day) - 2));
  noon_ = 12 - ahead / 60 - place.longitude / 15 + static_cast<double>(utc_offset) / kHour;
}

SunDirection SunPath::at(double hour) const {
  const auto angle = static_cast<float>(kTurn * (hour - noon_) / 24);
  const double towards_noon = cos_declination_ * std::cos(angle);
  return {-cos_declination_ * std::sin(angle), cos_latitude_ * sin_declination_ - sin_latitude_ * towards_noon,
          sin_latitude_ * sin_declination_ + cos_latitude_ * towards_noon};
}

double winter_of(Day day, const Place& place) {
  return std::cos(year_angle(static_cast<double>(day) - 18)) * (place.latitude < 0 ? -1 : 1);
}

}  // namespace wattsplit::inline data
