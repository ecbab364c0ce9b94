#pragma once

#include "models/model.h"

namespace wattsplit::inline models {

/// The model of a spec that names none; docs/default-model.md has the recipe. Its loads never sum to more than the
/// mains.
std::unique_ptr<Model> make_default_model(const Json& settings, const Signature& signature);

/// The settings that suit a record with this step and so many steps to train on.
Json default_model_settings(Seconds step, int64_t training_steps);

}  // namespace wattsplit::inline models
