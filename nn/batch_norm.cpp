#include "nn/check.h"
#include "nn/ops.h"

namespace wattsplit {

Tensor batch_norm(Tape& tape, Tensor x, const NormWeights& weights, bool relu, const Tensor& residual) {
  const Shape per_channel{1, 1, x.shape().channels};
  for (const Tensor& weight : {weights.scale, weights.shift, weights.running_mean, weights.running_variance}) {
    require(weight.shape() == per_channel, "batch_norm: weights {} do not fit the input {}", weight.shape().text(),
            x.shape().text());
  }
  require(!residual || (residual.shape() == x.shape() && residual.view().data != x.view().data),
          "batch_norm: the residual must be another tensor of the shape {}", x.shape().text());

  const bool in_place = !tape.mode().gradients && !tape.mode().training && x.is_sole_owner();
  Tensor y = in_place ? x : tape.result(x.shape(), {x, residual, weights.scale, weights.shift});
  const BatchNorm op{.x = x.view(),
                     .residual = residual.view(),
                     .y = y.view(),
                     .scale = weights.scale.view().data,
                     .shift = weights.shift.view().data,
                     .running_mean = weights.running_mean.view().data,
                     .running_variance = weights.running_variance.view().data,
                     .mean = tape.memory().take(per_channel.size()),
                     .inverse_deviation = tape.memory().take(per_channel.size()),
                     .relu = relu,
                     .training = tape.mode().training,
                     .fixed_weights = tape.never_changes(
                         {weights.scale, weights.shift, weights.running_mean, weights.running_variance})};
  tape.run(op);
  tape.on_backward(y, [=, x = std::move(x), &tape](const View& dy) {
    tape.run(BatchNormGradient{op, dy, tape.gradient(x, true), tape.gradient(residual),
                               tape.gradient(weights.scale, true), tape.gradient(weights.shift, true)});
  });
  return y;
}

}  // namespace wattsplit
