#pragma once

// What the default model sees of the mains. An appliance looks the same on any home's base load, so the channels hold
// the power above its rolling minimum and its change, and never its level.

#include <span>

namespace wattsplit::inline models {

struct MainsChannels {
  static constexpr int kCount = 4;

  int radius = 1;  ///< The minimum is over this many steps on either side.
  float unit = 1;  ///< Watts that count as 1.

  /// For each step of `mains` but the `radius` at either end, writes kCount values, and then moves `out` on by
  /// `stride`: the excess and the change, each as it is and through asinh, in which a fridge shows beside a kettle.
  void write(std::span<const float> mains, float* out, int stride) const;
};

}  // namespace wattsplit::inline models
