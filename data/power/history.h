#pragma once

// What a meter's readings were like, kept small as they pass. The mains is judged from this (data/home/judge.h), so the
// judgement does not depend on the step, and `inspect` can give it without keeping a reading.

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "data/power/resample.h"
#include "data/unsound.h"

namespace wattsplit::inline data {

/// Readings in a row that have exactly the same value.
struct Plateau : Stretch {
  float watts = NAN;
  std::size_t readings = 0;
  Seconds covered = 0;  ///< Its length without any gaps.
};

/// A stretch in which the meter gave a new value only every `interval`.
struct Pace : Stretch {
  Seconds interval = 0;
};

/// How the time and the readings divide among levels of power.
struct Levels {
  Seconds negative = 0;
  Seconds zero = 0;
  Seconds positive = 0;
  double absolute_joules = 0;
  std::size_t readings = 0;
  std::size_t plateaus = 0;
  std::size_t zero_plateaus = 0;
  float least_positive = INFINITY;
  float least_change = INFINITY;  ///< Between two readings: the meter's resolution, or a little more.

  Seconds covered() const { return negative + zero + positive; }
  /// The mean size of the readings that are not 0.
  double mean_watts() const { return absolute_joules / static_cast<double>(negative + positive); }
};

class History {
 public:
  /// No plateau that is shorter than this is of interest.
  static constexpr Seconds kLongPlateau = 2 * kHour;

  /// `watts` has a value, or NaN, for each reading of each run. Runs come in order of time.
  void add(std::span<const Run> runs, std::span<const float> watts);
  /// Call it after the last reading, and before any of those below.
  void finish();

  const Levels& levels() const { return levels_; }
  /// The power that a tenth of the positive plateaus are below, to within a quarter: the home at rest.
  double quiet_watts() const;
  const std::vector<Plateau>& long_plateaus() const { return long_plateaus_; }
  /// The energy of those within a stretch.
  double plateau_joules(const Stretch& stretch) const;
  /// The one that the readings end in.
  const Plateau& last_plateau() const { return plateau_; }

  /// Where rows came at a steady pace.
  const std::vector<Pace>& paces() const { return paces_; }
  /// Where they came often, but repeated a value that changed only at a steady, slow pace: a coarse record that was
  /// filled forward.
  const std::vector<Pace>& filled() const { return filled_; }
  /// When the readings began to look filled forward, if they end before that is certain.
  std::optional<Seconds> perhaps_filled_from() const { return perhaps_filled_from_; }

 private:
  /// Plateaus in a row whose lengths are all multiples of one interval.
  struct Stairs : Pace {
    std::size_t steps = 0;
    std::size_t single_steps = 0;  ///< One interval long.
    std::size_t new_levels = 0;    ///< Not the value of two steps before, as a thermostat's would be.
    std::size_t longest_readings = 0;
    Stretch last_step;
    std::array<float, 2> last_watts{NAN, NAN};

    bool is_filled_forward() const;
  };

  void add_pace(const Run& run);
  void end_pace();
  void end_plateau();
  void add_stair();
  void end_stairs();

  Levels levels_;
  Plateau plateau_;
  std::vector<Plateau> long_plateaus_;
  std::array<std::uint32_t, 1024> plateaus_by_size_{};  ///< By a float's exponent and first two bits.
  Pace pace_;
  std::size_t pace_readings_ = 0;
  std::vector<Pace> paces_;
  Stairs stairs_;
  std::vector<Pace> filled_;
  std::optional<Seconds> perhaps_filled_from_;
};

}  // namespace wattsplit::inline data
