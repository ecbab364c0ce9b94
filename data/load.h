#pragma once

#include "data/frame.h"
#include "data/source.h"
#include "support/error.h"

namespace wattsplit::inline data {

/// A meter's readings are too far apart for the home's step.
class TooCoarse : public InputError {
 public:
  TooCoarse(const std::string& file, Seconds interval, Seconds step)
      : InputError("{}; set a \"step\" at least that long", describe(file, interval, step)),
        finding(describe(file, interval, step)) {}

  std::string finding;  ///< The message without its advice.

 private:
  static std::string describe(const std::string& file, Seconds interval, Seconds step) {
    return fmt::format("{}: its readings are {} apart, too far for a step of {}", file, format_duration(interval),
                       format_duration(step));
  }
};

/// Reads a home's files and puts every column on one grid. The home needs at least one power column.
/// Throws InputError on bad input.
Frame load_home(const Home& home);

/// The step that suits a meter: its interval, or the next longer one that divides a day.
Seconds step_for_interval(Seconds interval);
/// Likewise for meters that each have their own times. They are often seconds apart and out of step, and a minute suits
/// them all.
inline Seconds step_for_meters(Seconds interval) { return std::max(step_for_interval(interval), kMinute); }

}  // namespace wattsplit::inline data
