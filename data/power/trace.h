#pragma once

// From readings of power to means on a grid, weighted by time so that energy is conserved.

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "data/frame.h"
#include "data/power/resample.h"

namespace wattsplit::inline data {

/// For each step of a grid, the mean power over the seconds that readings cover; 0 if they cover none.
struct StepMeans {
  Column watts;
  std::vector<std::int32_t> seconds;

  /// Adds `sign` times another meter's power. The sum is as well covered as the worse of the two.
  void add(const StepMeans& other, float sign);
  /// Takes in more readings of the same meter.
  void join(const StepMeans& other);
  /// Missing where readings cover less than half of a step.
  Column column(Seconds step) &&;
};

/// A meter's power over time, kept small. The grid is not known until all files are read, but its step may be: readings
/// that are bound to share a step are then merged as they come, so memory grows with the steps and not with the rows.
class PowerTrace {
 public:
  explicit PowerTrace(std::optional<Seconds> step);

  /// `watts` has a value, or NaN, for each reading of each run. Runs come in order of time and do not overlap.
  void append(std::span<const Run> runs, std::span<const float> watts);
  /// How many values it holds.
  std::size_t size() const;
  StepMeans means(const Grid& grid) const;

 private:
  struct Block {
    std::vector<Run> runs;
    std::vector<float> watts;

    void add(Run run, std::span<const float> values);
  };

  Seconds bin_;  ///< Every step's edges are multiples of this.
  std::deque<Block> blocks_;
};

}  // namespace wattsplit::inline data
