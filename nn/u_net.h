#pragma once

// A U-Net over time. On the way down, each level folds a few steps into one, so it sees further at less cost. On the
// way up they are unfolded again, and added to what the finer level had found.

#include "nn/layers.h"

namespace wattsplit {

/// x + dense(relu(conv(x))), with three taps. The dense layer starts near zero, so a deep stack of these trains
/// without batch norm, and a batch of only a few series does no harm.
class ResidualBlock {
 public:
  ResidualBlock(Parameters& parameters, const std::string& name, int width, int dilation,
                Padding padding = Padding::same);
  Tensor operator()(Tape& tape, const Tensor& x) const;

 private:
  Conv1d conv_;
  Parameter mix_;
};

class UNet {
 public:
  struct Level {
    int fold;  ///< How many steps of the level above make one of this; 1 for the first.
    int width;
    std::vector<int> down;  ///< The dilations of its blocks on the way down,
    std::vector<int> up;    ///< and on the way up.
  };

  /// `bottom` acts on the last level, between the two ways.
  UNet(Parameters& parameters, int inputs, const std::vector<Level>& levels, Layer bottom);

  /// [batch, time, the first level's width]. The time must be a multiple of `stride`.
  Tensor operator()(Tape& tape, const Tensor& x) const;

  /// How many steps make one of the last level.
  static int stride(const std::vector<Level>& levels);
  /// The most steps on either side that an output depends on, if `bottom` looks at no other step.
  static int reach(const std::vector<Level>& levels);

 private:
  struct Stage {
    int fold = 1;
    std::vector<Layer> down;
    std::vector<Layer> up;
  };
  std::vector<Stage> stages_;
  Layer bottom_;
  int stride_;
};

}  // namespace wattsplit
