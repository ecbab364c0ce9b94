#pragma once

#include "models/model.h"

namespace wattsplit::inline models {

enum class Scaling {
  minmax,    ///< Each channel to 0 .. 1, as in paper 1.
  standard,  ///< Each channel to mean 0 and deviation 1.
  mains,     ///< As minmax, but all power, targets too, by the range of the mains, as in paper 3.
};

/// For each channel: scaled = (value - offset) / spread.
struct Scaler {
  std::vector<float> offsets;
  std::vector<float> spreads;

  float scale(float value, int channel) const { return (value - offsets[channel]) / spreads[channel]; }
  float unscale(float scaled, int channel) const { return scaled * spreads[channel] + offsets[channel]; }

  /// [2, channels]
  Array save() const;
  static Scaler load(const Arrays& arrays, const std::string& name, std::size_t channels);
};

struct Scalers {
  Scaler inputs;
  Scaler targets;
};

/// From the training and validation steps alone.
Scalers fit_scalers(std::span<const Record> records, const Signature& signature, Scaling scaling);

}  // namespace wattsplit::inline models
