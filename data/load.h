#pragma once

#include "data/frame.h"
#include "data/source.h"
#include "support/error.h"

namespace wattsplit::inline data {

/// A meter's readings are too far apart for the home's step.
class TooCoarse : public InputError {
 public:
  /// `pace` says how far apart they are.
  TooCoarse(const std::string& pace, Seconds step)
      : InputError("{}; set a \"step\" at least that long", describe(pace, step)), finding(describe(pace, step)) {}

  std::string finding;  ///< The message without its advice.

 private:
  static std::string describe(const std::string& pace, Seconds step) {
    return fmt::format("{}, too far for a step of {}", pace, format_duration(step));
  }
};

/// Reads a home's files, judges its mains, and puts every column on one grid. The home needs at least one power column.
/// Throws InputError on bad input.
Frame load_home(const Home& home);

struct HomeReadings;
/// The second half of that, after `gather_readings`.
Frame put_on_grid(const Home& home, HomeReadings readings);

/// The step that suits a meter: its interval, or the next longer one that divides a day.
Seconds step_for_interval(Seconds interval);
/// Meters that each have their own times are often seconds apart and out of step. No finer step suits them all.
inline constexpr Seconds kStepOfUnalignedMeters = kMinute;

}  // namespace wattsplit::inline data
