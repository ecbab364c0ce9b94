#pragma once

// The default model's network: residual convolutions whose dilation doubles from block to block, and for each load a
// gate that says whether it is on, times the power that it then draws.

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

    int outputs() const { return members * loads; }
    /// How many steps on either side an output depends on.
    int reach() const { return 1 << blocks; }
  };

  GatedNetwork(const Size& size, uint64_t seed);

  /// The network answers, and is taught, in three parts: the estimate, which is the gate times the power; the gate's
  /// logit, whose target is 1 for on or 0 for off; and the power, whose target is NaN while the load is off.
  static constexpr int kParts = 3;

  /// [batch, time, kParts × members × loads]
  Tensor forward(Tape& tape, const Tensor& x) const override;

  /// The estimate's absolute error, the gate's cross-entropy and the power's absolute error. With the first alone, a
  /// rare load's power sinks to zero before its gate has learnt anything. `targets` is [batch, time, kParts × loads].
  MeanLoss loss(Tape& tape, const Tensor& output, const Tensor& targets, float gate_weight, float power_weight) const;

  /// Takes over another's weights. Its loads are matched to `loads` by name; a new one keeps its initial weights.
  void start_from(const StartingPoint& start, const std::vector<std::string>& loads);

 private:
  Size size_;
  std::vector<ConvBlock> blocks_;  ///< The first widens the input, and has no residual.
  Layer power_;
  Layer gate_;
};

}  // namespace wattsplit::inline models
