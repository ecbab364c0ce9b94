#include "nn/check.h"
#include "nn/ops.h"

namespace wattsplit {

MeanLoss masked_loss(Tape& tape, LossKind kind, const Tensor& prediction, const Tensor& target) {
  require(prediction.shape() == target.shape(), "masked_loss: the prediction is {}, but the target {}",
          prediction.shape().text(), target.shape().text());
  const Tensor p = reshape(tape, prediction, prediction.shape());  // Makes a slice contiguous.
  const Tensor t = reshape(tape, target, target.shape());
  MeanLoss loss{tape.result({}, {p}), tape.result({})};
  const Loss op{kind, p.view(), t.view(), loss.mean.view().data, loss.count.view().data};
  tape.run(op);
  tape.on_backward(loss.mean, [op, p, t, count = loss.count, &tape](const View& d_mean) {
    tape.run(LossGradient{op, d_mean.data, tape.gradient(p)});
  });
  return loss;
}

}  // namespace wattsplit
