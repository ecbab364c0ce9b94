#pragma once

#include <cmath>

namespace wattsplit {

/// Says when to stop: after `patience` epochs in a row without a new lowest validation loss.
struct EarlyStopping {
  int patience = 0;
  int epochs = 0;
  int best_epoch = 0;  ///< Counted from 1.
  double best_loss = INFINITY;

  /// Notes an epoch's loss; true if it is the best so far, and its weights are worth keeping.
  bool record(double loss) {
    ++epochs;
    if (!(loss < best_loss)) return false;
    best_loss = loss;
    best_epoch = epochs;
    return true;
  }

  /// How many more epochs there will be if none improves.
  int epochs_left() const { return best_epoch + patience - epochs; }
};

}  // namespace wattsplit
