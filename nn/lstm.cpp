#include "nn/check.h"
#include "nn/ops.h"

namespace wattsplit {

Tensor lstm(Tape& tape, const Tensor& x, const LstmWeights& weights, bool bidirectional) {
  const auto [groups, inputs, gates] = weights.input.shape();
  const int hidden = gates / 4;
  require(
      weights.recurrent.shape() == Shape{groups, hidden, gates} && weights.bias.shape() == Shape{1, groups, 4 * hidden},
      "lstm: the weights {}, {} and {} do not fit together", weights.input.shape().text(),
      weights.recurrent.shape().text(), weights.bias.shape().text());
  require(weights.input.is_whole() && weights.recurrent.is_whole() && weights.bias.is_whole(),
          "lstm: weights cannot be slices");
  require(!bidirectional || groups == 2, "lstm: two directions take 2 groups of weights, not {}", groups);
  const auto [batch, steps, channels] = x.shape();
  require(channels == inputs || channels == groups * inputs, "lstm: weights {} do not fit the input {}",
          weights.input.shape().text(), x.shape().text());

  Tensor y = tape.result({batch, steps, groups * hidden}, {x, weights.input, weights.recurrent, weights.bias});
  const Tensor saved = y.needs_gradient() ? tape.result({batch, steps, groups * hidden * kSavedPerUnit}) : Tensor{};
  const Lstm op{batch,
                steps,
                inputs,
                hidden,
                groups,
                channels == inputs,
                bidirectional,
                x.view(),
                weights.input.view(),
                weights.recurrent.view(),
                weights.bias.view(),
                y.view(),
                saved.view().data,
                tape.never_changes({weights.input, weights.recurrent, weights.bias}),
                tape.mode().precision};
  tape.run(op);
  tape.on_backward(y, [=, &tape](const View& dy) {
    tape.run(LstmGradient{op, dy, tape.gradient(x), tape.gradient(weights.input, true),
                          tape.gradient(weights.recurrent, true), tape.gradient(weights.bias, true),
                          tape.defer({weights.input, weights.recurrent, weights.bias}, {x, y, saved})});
  });
  return y;
}

}  // namespace wattsplit
