#pragma once

// A sub-meter's readings as the default model learns them. No change in the mains shows what a load draws while idle,
// so that is taken off the labels, and added to the predictions.

#include "models/model.h"

namespace wattsplit::inline models {

/// One load of one home, in one part of the split.
struct Labels {
  std::vector<float> watts;  ///< Above standby, for each row. NaN outside the part, and where there is no reading.
  std::vector<int> on_rows;
  std::vector<double> energy_up_to;  ///< For each of those, the sum of their watts up to and with it.

  /// The row in which a `share` of the energy has been used. A random share finds a microwave cooking, where a random
  /// one of the `on_rows` would find its door open.
  int row_at(double share) const;
};

/// A load is on from this far above its standby, as a share of the mains' deviation: about 10 W in a home.
constexpr float kOnShare = 0.02F;

/// The level at which the load rests in the training part, or 0 if it has none; NaN without readings.
/// `unit` is the mains' deviation.
float find_standby(const Record& record, int load, float unit);

Labels make_labels(const Record& record, Part part, int load, float standby, float unit);

}  // namespace wattsplit::inline models
