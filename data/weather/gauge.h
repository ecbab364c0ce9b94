#pragma once

#include <map>
#include <span>

#include "data/table/recording.h"
#include "data/unsound.h"
#include "data/weather/series.h"
#include "data/weather/temperature.h"

namespace wattsplit::inline data {

/// Takes in one channel of weather, batch by batch, as a Meter does one of power. It leaves out what is no reading: a
/// code such as -9999, and an air temperature that is impossible and far from all the others, such as a sensor's 85.
class Gauge {
 public:
  /// `name` is ours for the column, which may tell that it is a temperature. With `totals_only`, no reading is kept.
  Gauge(std::string file, Channel channel, const std::string& name, bool totals_only);

  void add(std::span<const Seconds> times, std::span<const double> values, Seconds interval);
  /// Call it after the last reading, and before any of those below.
  void finish();

  WeatherSeries& series() { return series_; }
  const Unsound& unsound() const { return unsound_; }
  /// Nothing unless it measures the air's temperature, and has a reading.
  const std::optional<Thermometer>& thermometer() const { return thermometer_; }

 private:
  /// The readings of one whole degree.
  struct Degree {
    std::size_t count = 0;
    std::vector<Stretch> first_stretches;  ///< Enough for a note.
  };

  void leave_out_impossible_temperatures();

  std::string file_;
  Channel channel_;
  bool is_temperature_;
  bool totals_only_;
  WeatherSeries series_;
  std::map<int, Degree> degrees_;
  Unsound unsound_{.cause = "code"};
  double example_ = 0;  ///< Of the values that were left out.
  std::optional<Thermometer> thermometer_;
};

}  // namespace wattsplit::inline data
