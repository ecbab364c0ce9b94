#pragma once

// From pieces of constant power to means on a grid, weighted by time so that energy is conserved.

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "data/frame.h"

namespace wattsplit {

struct Piece {
  Seconds start = 0;
  Seconds duration = 0;
  double watts = 0;
};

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

/// A meter's power over time, kept small. The grid is not known until all files are read, but its step may be: pieces
/// that are bound to share a step are then merged as they come, so memory grows with the steps and not with the rows.
class PowerTrace {
 public:
  explicit PowerTrace(std::optional<Seconds> step);

  /// Pieces come in order of time and do not overlap.
  void append(std::span<const Piece> pieces);
  StepMeans means(const Grid& grid) const;

 private:
  /// Pieces of one duration, end to end.
  struct Run {
    Seconds start = 0;
    Seconds duration = 0;
    std::int64_t count = 0;
  };

  void store(Seconds start, Seconds duration, double watts);

  Seconds bin_;  ///< Every step's edges are multiples of this.
  std::deque<Run> runs_;
  std::deque<float> watts_;  ///< For each piece of each run.
};

}  // namespace wattsplit
