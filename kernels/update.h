#pragma once

#include "kernels/progress.h"

namespace wattsplit {

/// How gradients become changes of the weights. With g the gradient, clipped so that its norm is at most `clip_norm`,
/// plus weight_decay · w:
///
///     sgd    m = momentum · m + g             w -= rate · m, or with Nesterov's form rate · (g + momentum · m)
///     adam   m = β₁ m + (1 - β₁) g            v = β₂ v + (1 - β₂) g²
///            w -= rate · m̂ / (sqrt(v̂) + ε)    m̂ = m / (1 - β₁ⁿ),  v̂ = v / (1 - β₂ⁿ)
///     adamw  as adam, but the decay stays out of g, and shrinks w by 1 - rate · weight_decay
struct UpdateRule {
  enum class Kind { sgd, adam, adamw };

  Kind kind = Kind::adam;
  float momentum = 0.9F;  ///< Also β₁.
  float beta2 = 0.999F;
  float epsilon = 1e-7F;
  bool nesterov = false;
  float weight_decay = 0;
  float clip_norm = 0;  ///< 0 for no clipping.
};

/// One step of the optimiser over the flat buffer of all weights. It follows Advance.
struct Update {
  UpdateRule rule;
  const Progress* progress = nullptr;
  int size = 0;
  float* weights = nullptr;
  const float* gradients = nullptr;
  float* first_moments = nullptr;
  float* second_moments = nullptr;  ///< Not for SGD.
  /// On the host, in rising order: where each of `arrays` arrays of weights begins. They only guide the sharing out.
  const int* starts = nullptr;
  int arrays = 0;

  /// The parts of the rule that are the same for every weight.
  struct Factors {
    float gradient;  ///< From clipping.
    float coupled_decay;
    float shrink;
    float step;         ///< The rate, for Adam over 1 - β₁ⁿ.
    float root_factor;  ///< 1 / sqrt(1 - β₂ⁿ)
  };

  WATTSPLIT_PORTABLE Factors factors(float squared_norm) const {
    const bool decoupled = rule.kind == UpdateRule::Kind::adamw;
    const auto unbias = [&](float beta) { return -1 / expm1f(static_cast<float>(progress->step) * logf(beta)); };
    return {rule.clip_norm > 0 ? fminf(1, rule.clip_norm / (sqrtf(squared_norm) + 1e-6F)) : 1,
            decoupled ? 0 : rule.weight_decay, decoupled ? 1 - progress->rate * rule.weight_decay : 1,
            progress->rate * (rule.kind == UpdateRule::Kind::sgd ? 1 : unbias(rule.momentum)),
            sqrtf(unbias(rule.beta2))};
  }
};

}  // namespace wattsplit
