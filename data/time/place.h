#pragma once

// Roughly where a home is, and where the sun stands there.

#include <optional>

#include "data/time/zone.h"

namespace wattsplit::inline data {

/// In degrees north and east.
struct Place {
  double latitude = 0;
  double longitude = 0;
};

/// The city that a zone is named after, from the zone database. Nothing for UTC or a fixed offset.
std::optional<Place> place_of(const Zone& zone);

/// A unit vector towards the sun. `up` is the sine of its elevation.
struct SunDirection {
  double east = 0;
  double north = 0;
  double up = 0;
};

/// The sun's path over one day, to about a degree.
class SunPath {
 public:
  /// `day` and the hours are on a clock that is `utc_offset` ahead of UTC.
  SunPath(const Place& place, Day day, Seconds utc_offset);
  SunDirection at(double hour) const;

 private:
  double sin_latitude_;
  double cos_latitude_;
  double sin_declination_;
  double cos_declination_;
  double noon_;  ///< The hour at which the sun is highest.
};

/// 1 in the depth of winter and −1 at the height of summer, about four weeks after the solstices.
double winter_of(Day day, const Place& place);

}  // namespace wattsplit::inline data
