#pragma once

// The default model's network: residual convolutions whose dilation doubles from block to block, or else a U-Net, and
// for each load a gate that says whether it is on, times the power that it then draws.

#include <cmath>

#include "models/model.h"
#include "nn/layers.h"

namespace wattsplit::inline models {

class GatedNetwork : public Network {
 public:
  struct Size {
    int inputs;
    int loads;
    int width;
    int blocks;
    int members;  ///< Independent networks side by side, as the groups of each op.
    bool u_net = false;

    int outputs() const { return members * loads; }
    /// How many steps on either side an output depends on.
    Reach reach() const;
    /// A window's length is a multiple of this, and in prediction so is its place in absolute time.
    int stride() const;
  };

  GatedNetwork(const Size& size, uint64_t seed);

  /// The network answers, and is taught, in three parts: the estimate, which is the gate times the power; the gate's
  /// logit, whose target is 1 for on or 0 for off; and the power, whose target is NaN while the load is off.
  static constexpr int kParts = 3;

  /// Writes one load's three targets, given its power, which counts as on from `on_power`.
  static void set_targets(StepMatrix& targets, int64_t step, int load, float power, float on_power) {
    const int loads = targets.channels / kParts;
    targets.at(step, load) = power;
    targets.at(step, loads + load) = std::isnan(power) ? power : power >= on_power ? 1.0F : 0.0F;
    targets.at(step, 2 * loads + load) = power >= on_power ? power : NAN;
  }

  /// [batch, time, kParts × members × loads]
  Tensor forward(Tape& tape, const Tensor& x) const override;

  /// The estimate's absolute error, the gate's cross-entropy and the power's absolute error. With the first alone, a
  /// rare load's power sinks to zero before its gate has learnt anything. `targets` is [batch, time, kParts × loads].
  MeanLoss loss(Tape& tape, const Tensor& output, const Tensor& targets, float gate_weight, float power_weight) const;

  /// Takes over another's weights. Its loads are matched to `loads` by name; a new one keeps its initial weights.
  void start_from(const StartingPoint& start, const std::vector<std::string>& loads);

 private:
  Size size_;
  Layer trunk_;
  Layer power_;
  Layer gate_;
};

}  // namespace wattsplit::inline models
