#pragma once

#include "models/model.h"
#include "optim/trainer.h"

namespace wattsplit::inline models {

/// Any of networks.h as a Model: it scales, cuts windows, trains, and stitches the windows' predictions together.
std::unique_ptr<Model> make_network_model(const Json& settings, const Signature& signature);

/// A setting that is a number of steps, or a duration such as "1d".
int steps_of(const Json& settings, const char* key, Seconds step);

/// Runs the trainer to its end, from the options' checkpoint if there is one.
FitReport train(Trainer& trainer, const FitOptions& fit_options);

/// From a model's `train` settings.
TrainingOptions training_options(const Json& train);

/// What `network` answers for in a window of `steps` steps and `inputs` channels.
WindowShape window_shape(const Network& network, int steps, int inputs);

}  // namespace wattsplit::inline models
