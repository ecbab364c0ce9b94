#pragma once

#include <functional>
#include <stdexcept>

#include "nn/network.h"
#include "optim/batches.h"
#include "optim/early_stopping.h"
#include "optim/optimiser.h"

namespace wattsplit {

struct TrainingOptions {
  LossKind loss = LossKind::mse;
  UpdateRule rule;
  Schedule schedule;  ///< Its `steps` is set from the training's length.
  int batch = 32;
  int epochs = 100;
  int patience = 10;
  int epoch_steps = 500;  ///< An epoch is a pass over the windows, or this many batches of them if that is less.
  int steps = 0;          ///< If not 0, exactly this many updates, and no early stop.
  uint64_t seed = 0;
  Precision precision = Precision::float32;  ///< Of the training steps. Validation is in float32, as prediction is.
  /// If set, it takes the place of `loss`.
  std::function<MeanLoss(Tape&, const Tensor& output, const Tensor& targets)> objective;
};

/// Windows of one series, with the targets that count for them. The views are on the device.
struct Examples {
  View inputs;
  View targets;  ///< NaN where a step has no reading, or belongs to another part of the split.
  std::vector<int> starts;
  /// If set, it rewrites the series before each epoch, given the epoch's number from 0.
  std::function<void(int epoch)> renew;
};

struct EpochLoss {
  float training = 0;
  float validation = 0;  ///< NaN without validation examples.
};

/// The loss stopped being a finite number.
class Diverged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The one training loop. It records a training step and a validation step, and replays them. The host does nothing
/// between the steps of an epoch, and reads the losses once at its end.
class Trainer {
 public:
  Trainer(Network& network, Device& device, const WindowShape& shape, Examples training, Examples validation,
          const TrainingOptions& options);

  /// Trains to the end, and leaves the best weights in the network; with fixed `steps` or no validation, the last.
  /// `watch` is called after each step is queued, and again after each epoch, when it may return false to end the
  /// training there. It may also throw.
  using Watch = std::function<bool(const Trainer&)>;
  void run(const Watch& watch = {});

  int64_t steps_done() const { return steps_done_; }
  int epoch_steps() const { return epoch_steps_; }
  /// How many steps there will be in all, if the validation loss does not improve again.
  int64_t expected_steps() const;
  bool stops_early() const { return options_.steps == 0 && !validation_.starts.empty(); }
  bool between_epochs() const { return between_epochs_; }
  const std::vector<EpochLoss>& history() const { return history_; }
  /// The epoch whose weights are kept, counted from 1.
  int kept_epoch() const { return stops_early() ? stopping_.best_epoch : static_cast<int>(history_.size()); }

  /// All that is needed to go on, with the same bits as if there had been no break. Only between epochs.
  Arrays checkpoint() const;
  void restore(const Arrays& checkpoint);

 private:
  std::vector<int> windows_of_epoch();
  float train_epoch(const Watch& watch);
  float validate();

  Network* network_;
  TrainingOptions options_;
  Examples training_;
  Examples validation_;
  int epoch_steps_;
  int64_t most_steps_;
  Weights weights_;
  Optimiser optimiser_;
  Tape training_tape_;
  Tape validation_tape_;
  Batches training_batches_;
  Batches validation_batches_;
  Program training_step_;
  Program validation_step_;
  float* best_weights_;

  int64_t steps_done_ = 0;
  bool between_epochs_ = true;
  EarlyStopping stopping_;
  std::vector<EpochLoss> history_;
  std::vector<int> shuffled_;
  int64_t shuffled_pass_ = -1;
};

}  // namespace wattsplit
