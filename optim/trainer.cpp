#include "optim/trainer.h"

#include <fmt/core.h>

#include <algorithm>

namespace wattsplit {
namespace {

int steps_per_epoch(const Examples& training, const TrainingOptions& options) {
  if (training.starts.empty()) throw std::invalid_argument("there are no windows to train on");
  return std::min(options.epoch_steps, ceil_div(static_cast<int>(training.starts.size()), options.batch));
}

Schedule over(Schedule schedule, int64_t steps) {
  schedule.steps = steps;
  return schedule;
}

Batches batches_for_all(Tape& tape, const Examples& examples, int most) {
  const int windows = std::max<int>(1, examples.starts.size());
  const int batch = even_batch(windows, most);
  return {tape, batch, ceil_div(windows, batch)};
}

}  // namespace

Trainer::Trainer(Network& network, Device& device, const WindowShape& shape, Examples training, Examples validation,
                 const TrainingOptions& options)
    : network_(&network),
      options_(options),
      training_(std::move(training)),
      validation_(std::move(validation)),
      epoch_steps_(steps_per_epoch(training_, options)),
      most_steps_(options.steps > 0 ? options.steps : int64_t{options.epochs} * epoch_steps_),
      weights_(device, network.parameters),
      optimiser_(weights_, options.rule, over(options.schedule, most_steps_)),
      training_tape_(weights_,
                     {.seed = options.seed,
                      .precision = device.offers(options.precision) ? options.precision : Precision::float32}),
      validation_tape_(weights_, Tape::kInference),
      training_batches_(training_tape_, options.batch, epoch_steps_),
      validation_batches_(batches_for_all(validation_tape_, validation_, 2 * options.batch)),
      best_weights_(training_tape_.memory().upload<float>(network.parameters.values())),
      stopping_{options.patience} {
  const auto record_loss = [&](Tape& tape, const Batches& batches, const Examples& examples) {
    const Tensor targets = batches.targets(examples.targets, shape);
    const Tensor output = network.forward(tape, batches.inputs(examples.inputs, shape.steps));
    return options.objective ? options.objective(tape, output, targets)
                             : masked_loss(tape, options.loss, output, targets);
  };
  optimiser_.minimise(training_tape_, record_loss(training_tape_, training_batches_, training_));
  training_step_ = training_tape_.compile();
  if (validation_.starts.empty()) return;
  const MeanLoss loss = record_loss(validation_tape_, validation_batches_, validation_);
  validation_tape_.run(Advance{validation_tape_.progress(), loss.mean.view().data, loss.count.view().data});
  validation_step_ = validation_tape_.compile();
}

int64_t Trainer::expected_steps() const {
  if (!stops_early()) return most_steps_;
  return std::min(most_steps_, (int64_t{stopping_.epochs} + stopping_.epochs_left()) * epoch_steps_);
}

void Trainer::run(const Watch& watch) {
  std::vector<float>& values = network_->parameters.values();
  Device& device = weights_.device();
  while (steps_done_ < expected_steps()) {
    between_epochs_ = false;
    const float training_loss = train_epoch(watch);
    history_.push_back({training_loss, validate()});
    if (stopping_.record(history_.back().validation) || !stops_early()) {
      device.copy(best_weights_, weights_.values(), values.size() * sizeof(float));
    }
    between_epochs_ = true;
    if (watch && !watch(*this)) break;
  }
  values = device.download(best_weights_, values.size());
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    throw Diverged("the last update left weights that are NaN or infinite; try a lower learning rate");
  }
}

// The epochs take their windows from one shuffled pass after another. A pass's order follows from the seed and its
// number alone, so a restored training needs no generator's state.
std::vector<int> Trainer::windows_of_epoch() {
  const int64_t all = std::ssize(training_.starts);
  const int64_t per_epoch = std::min(all, int64_t{epoch_steps_} * options_.batch);
  std::vector<int> windows(std::min(per_epoch, (most_steps_ - steps_done_) * options_.batch));
  int64_t position = std::ssize(history_) * per_epoch;
  for (int& window : windows) {
    if (position / all != shuffled_pass_) {
      shuffled_pass_ = position / all;
      shuffled_ = training_.starts;
      Random(options_.seed, 1 + shuffled_pass_).shuffle(shuffled_);
    }
    window = shuffled_[position++ % all];
  }
  return windows;
}

float Trainer::train_epoch(const Watch& watch) {
  if (training_.renew) training_.renew(static_cast<int>(history_.size()));
  for (int left = training_batches_.load(windows_of_epoch(), steps_done_); left > 0; --left) {
    training_step_();
    ++steps_done_;
    if (watch) watch(*this);
  }
  const Progress progress = training_batches_.progress();
  if (progress.diverged_at != 0) {
    throw Diverged(
        fmt::format("the loss became NaN or infinite at step {}; try a lower learning rate, or clip the gradients",
                    progress.diverged_at));
  }
  return static_cast<float>(progress.loss_sum / progress.loss_count);
}

float Trainer::validate() {
  if (!validation_step_) return NAN;
  for (int left = validation_batches_.load(validation_.starts); left > 0; --left) validation_step_();
  const Progress progress = validation_batches_.progress();
  if (progress.diverged_at != 0) {
    throw Diverged(fmt::format("the validation loss became NaN or infinite after step {}; try a lower learning rate",
                               steps_done_));
  }
  return static_cast<float>(progress.loss_sum / progress.loss_count);
}

Arrays Trainer::checkpoint() const {
  const auto array = [&](const float* data, int64_t size) {
    return Array{{size}, weights_.device().download(data, size)};
  };
  const int64_t size = std::ssize(network_->parameters.values());
  Array losses{{std::ssize(history_), 2}};
  for (const EpochLoss& loss : history_) losses.values.insert(losses.values.end(), {loss.training, loss.validation});
  return {{"weights", array(weights_.values(), size)},
          {"best_weights", array(best_weights_, size)},
          {"moments", array(optimiser_.moments().data(), std::ssize(optimiser_.moments()))},
          {"losses", losses}};
}

void Trainer::restore(const Arrays& checkpoint) {
  const auto upload = [&](const std::string& name, float* data, int64_t size) {
    weights_.device().copy(data, find_array(checkpoint, name, {size}).values.data(), size * sizeof(float));
  };
  const int64_t size = std::ssize(network_->parameters.values());
  upload("weights", weights_.values(), size);
  upload("best_weights", best_weights_, size);
  upload("moments", optimiser_.moments().data(), std::ssize(optimiser_.moments()));
  const std::vector<float>& losses = find_array(checkpoint, "losses", {-1, 2}).values;
  for (std::size_t n = 0; n < losses.size(); n += 2) {
    history_.push_back({losses[n], losses[n + 1]});
    stopping_.record(losses[n + 1]);
  }
  steps_done_ = std::min(most_steps_, std::ssize(history_) * epoch_steps_);
}

}  // namespace wattsplit
