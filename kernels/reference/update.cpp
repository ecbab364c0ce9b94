#include "kernels/update.h"

#include <algorithm>

#include "kernels/reference/backend.h"

namespace wattsplit::reference {

template <>
void run(const Update& op) {
  const UpdateRule& rule = op.rule;
  const double rate = op.progress->rate;
  double squared_norm = 0;
  for (int i = 0; i < op.size; ++i) squared_norm += double{op.gradients[i]} * op.gradients[i];
  const double clip = rule.clip_norm > 0 ? std::min(1.0, rule.clip_norm / (std::sqrt(squared_norm) + 1e-6)) : 1;

  for (int i = 0; i < op.size; ++i) {
    float& w = op.weights[i];
    float& m = op.first_moments[i];
    double g = clip * op.gradients[i];
    if (rule.kind == UpdateRule::Kind::adamw) {
      w *= 1 - rate * rule.weight_decay;
    } else {
      g += rule.weight_decay * w;
    }
    if (rule.kind == UpdateRule::Kind::sgd) {
      m = rule.momentum * m + g;
      w -= rate * (rule.nesterov ? g + rule.momentum * m : m);
    } else {
      float& v = op.second_moments[i];
      m = rule.momentum * m + (1 - rule.momentum) * g;
      v = rule.beta2 * v + (1 - rule.beta2) * g * g;
      const double m_hat = m / (1 - std::pow(double{rule.momentum}, op.progress->step));
      const double v_hat = v / (1 - std::pow(double{rule.beta2}, op.progress->step));
      w -= rate * m_hat / (std::sqrt(v_hat) + rule.epsilon);
    }
  }
}

}  // namespace wattsplit::reference
