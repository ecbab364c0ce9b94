#include "kernels/loss.h"

#include "kernels/reference/backend.h"

namespace wattsplit::reference {
namespace {

struct Term {
  double value;
  double slope;
};

Term term(LossKind kind, double p, double t) {
  if (kind == LossKind::mse) return {(p - t) * (p - t), 2 * (p - t)};
  if (kind == LossKind::mae) return {std::abs(p - t), p > t ? 1.0 : p < t ? -1.0 : 0.0};
  return {activate(Activation::softplus, p) - t * p, sigmoid(p) - t};
}

}  // namespace

template <>
void run(const Loss& op) {
  double sum = 0;
  double count = 0;
  for (int i = 0; i < op.target.size(); ++i) {
    if (std::isnan(op.target.data[i])) continue;
    sum += term(op.kind, op.prediction.data[i], op.target.data[i]).value;
    ++count;
  }
  *op.mean = count > 0 ? sum / count : 0;
  *op.count = count;
}

template <>
void run(const LossGradient& op) {
  const Loss& loss = op.forward;
  for (int i = 0; i < loss.target.size(); ++i) {
    const double slope = term(loss.kind, loss.prediction.data[i], loss.target.data[i]).slope;
    op.d_prediction.put(0, i, std::isnan(loss.target.data[i]) ? 0 : *op.d_mean * slope / *loss.count);
  }
}

}  // namespace wattsplit::reference
