#pragma once

// Change-point regression of a day's energy on its mean outdoor temperature T:
//
//   kWh = flat + a · max(0, heating balance − T) + b · max(0, T − cooling balance),  with a, b > 0.
//
// Either term may be absent. docs/profile.md has the method and how well it does.

#include <optional>
#include <span>

#include "data/time/time.h"

namespace wattsplit::home {

struct DayReading {
  Day day = 0;
  double celsius = 0;
  double kwh = 0;
};

/// The heating or the cooling.
struct ThermalTerm {
  double balance_celsius = 0;
  double kwh_per_degree_day = 0;
  double kwh = 0;      ///< Over the days of the fit.
  double kwh_low = 0;  ///< The 95% interval.
  double kwh_high = 0;
};

struct ChangePointFit {
  static constexpr std::size_t kFewestDays = 60;
  static constexpr double kLeastSpread = 8;  ///< °C, without the coldest and the warmest twentieth of the days.

  enum class Verdict {
    too_short,   ///< There are fewer than kFewestDays.
    too_narrow,  ///< The temperatures have less than kLeastSpread.
    no_bend,     ///< Use follows the temperature and never levels off, so `flat` cannot be told from the rest.
    none,
    heating,
    cooling,
    both,
  };

  Verdict verdict = Verdict::too_short;
  std::size_t days = 0;
  double kwh = 0;  ///< Of those days.
  double coldest = 0;
  double warmest = 0;
  double spread = 0;

  // The rest is set from `no_bend` on.
  double flat = 0;   ///< kWh a day.
  double slope = 0;  ///< Only with `no_bend`, where kWh = flat + slope · T.
  std::optional<ThermalTerm> heating;
  std::optional<ThermalTerm> cooling;
  double r_squared = 0;
  double autocorrelation = 0;  ///< Of the residuals, from one day to the next.
  double cold_misfit = 0;  ///< With heating: by what share the coldest twentieth of the days used more than the fit.

  bool is_fitted() const { return verdict >= Verdict::no_bend; }
  double heating_at(double celsius) const;
  double cooling_at(double celsius) const;
  double kwh_at(double celsius) const { return flat + slope * celsius + heating_at(celsius) + cooling_at(celsius); }
};

/// `days` are in order and may have gaps. The same days always give the same result.
ChangePointFit fit_change_points(std::span<const DayReading> days);

}  // namespace wattsplit::home
