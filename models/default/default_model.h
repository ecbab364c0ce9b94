#pragma once

#include "models/model.h"

namespace wattsplit::inline models {

/// A model with a gate for each load, which says how sure it is that the load is on.
class GatedModel : public Model {
 public:
  /// As `predict`. If there are `gates`, they get the logits of the first member's, in the same shape.
  virtual StepMatrix predict_with_gates(const Inputs& inputs, const Rows& rows, const Hardware& hardware,
                                        StepMatrix* gates) const = 0;

  StepMatrix predict(const Inputs& inputs, const Rows& rows, const Hardware& hardware) const final {
    return predict_with_gates(inputs, rows, hardware, nullptr);
  }
};

/// The model of a spec that names none; docs/default-model.md has the recipe. Its loads never sum to more than the
/// mains.
std::unique_ptr<Model> make_default_model(const Json& settings, const Signature& signature);

/// The settings that suit a record with this step and so many steps to train on.
Json default_model_settings(Seconds step, int64_t training_steps);

}  // namespace wattsplit::inline models
