#pragma once

#include "models/model.h"

namespace wattsplit {

/// The model of a spec that names none; docs/default-model.md has the recipe. Its loads never sum to more than the
/// mains.
std::unique_ptr<Model> make_default_model(const Json& settings, const Signature& signature);

}  // namespace wattsplit
