#pragma once

// What a meter tells by plain statistics, with no network.

#include <array>
#include <optional>

#include "data/frame.h"
#include "data/home/totals.h"
#include "fsr/components.h"
#include "home/profile/change_point.h"

namespace wattsplit::home {

/// One of FSR's waves, over the days whose window lies within the record.
struct WaveSummary {
  std::size_t days = 0;
  double amplitude_watts = kMissing;  ///< The mean.
  double correlation = kMissing;      ///< The mean of Spearman's coefficient with the temperature's wave.
};

/// NaN stands for what the readings cannot tell.
struct Profile {
  Grid grid;
  Zone zone;
  Day first_day = 0;  ///< With a reading, on the local clock.
  Day last_day = 0;
  double metered_hours = 0;
  Totals totals;

  /// The median, over the days, of a day's lowest hour.
  double base_watts = kMissing;
  /// Mean watts in each hour of the local clock.
  std::array<float, 24> workday_watts{};
  std::array<float, 24> weekend_watts{};
  std::array<float, 7> weekday_kwh{};  ///< Monday first.

  /// For each of the grid's days, if readings cover nine tenths of it.
  Column daily_kwh;
  Column daily_celsius;

  std::array<WaveSummary, fsr::kComponents> waves;
  std::optional<ChangePointFit> thermal;  ///< If there is a temperature.
  std::vector<std::string> notes;         ///< The frame's, and more.

  double mean_watts() const { return 1000 * (totals.net_kwh - totals.unplaced_kwh) / metered_hours; }
  double base_kwh() const { return base_watts * metered_hours / 1000; }
  bool has_daily_shape() const { return grid.step <= kHour; }
};

/// From the frame's "mains" and, if it has one, its "temperature" in °C. The fit to the weather is of `use`, which is
/// the mains with any solar power that it hides. Throws InputError if there is no reading.
Profile make_profile(const Frame& frame, const Column& use);
inline Profile make_profile(const Frame& frame) { return make_profile(frame, frame.column("mains")); }

}  // namespace wattsplit::home
