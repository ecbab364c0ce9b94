#pragma once

// Training windows that never happened. Power adds up, so a load can be taken out of the mains and another run of it,
// from another moment or home, put in. A few weeks of sub-metering then give windows without end.

#include "models/default/labels.h"
#include "support/random.h"

namespace wattsplit::inline models {

/// One home's readings in one part of the split.
struct LabelledHome {
  const Inputs* inputs = nullptr;
  std::vector<float> mains;
  std::vector<Labels> loads;
  std::vector<int> rows;  ///< Those of the part.
};

/// Some consecutive steps of a home.
struct Excerpt {
  const Inputs* inputs = nullptr;
  int64_t first_row = 0;
  std::vector<float> mains;
  std::vector<std::vector<float>> loads;  ///< [load][step], as in Labels
};

/// Rows outside the record repeat its first or last mains reading, and have no labels.
Excerpt cut_excerpt(const LabelledHome& home, int64_t first_row, int steps);

struct RemixOptions {
  double swap = 0;        ///< The chance that a load is replaced.
  double focus = 0;       ///< The chance that what replaces it is taken from a moment when the load was on.
  double rescale = 1;     ///< Its power is multiplied or divided by up to this,
  double stretch = 1;     ///< and so is its duration.
  double background = 0;  ///< The chance that all that is not sub-metered is replaced, by that of another day.
  double decoys = 0;      ///< The chance that a made-up load, which is none of the targets, is added; again if so.
  double heat_pumps = 0;  ///< The share of the decoys with a thermostat that switch slowly, much as a dishwasher does.
};

class Remixer {
 public:
  /// `unit` is the mains' deviation. At least one home has rows.
  Remixer(std::vector<LabelledHome> homes, const RemixOptions& options, Seconds step, float unit);

  Excerpt draw(int steps, Random& random) const;

 private:
  /// A home, with a chance in proportion to the root of `size`, so that a long record does not drown out the others.
  /// Null if all sizes are 0.
  template <class Size>
  const LabelledHome* pick_home(Random& random, const Size& size) const;
  void swap_load(Excerpt& excerpt, std::size_t load, Random& random) const;
  void swap_background(Excerpt& excerpt, Random& random) const;
  void add_switched_decoy(Excerpt& excerpt, Random& random) const;
  void add_thermostat_decoy(Excerpt& excerpt, Random& random) const;

  std::vector<LabelledHome> homes_;
  RemixOptions options_;
  Seconds step_;
  float unit_;
};

}  // namespace wattsplit::inline models
