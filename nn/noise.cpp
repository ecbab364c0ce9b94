#include "nn/check.h"
#include "nn/ops.h"

namespace wattsplit {
namespace {

Tensor corrupt(Tape& tape, const Tensor& x, Noise::Kind kind, float rate, float scale) {
  Tensor y = tape.result(x.shape(), {x});
  const Noise op{
      kind, x.view(), {y.view()}, rate, scale, tape.mode().seed, tape.next_noise_stream(), &tape.progress()->step};
  tape.run(op);
  tape.on_backward(y, [=, &tape](const View& dy) {
    if (kind == Noise::Kind::gaussian) return tape.run(Elementwise{.a = dy, .out = tape.gradient(x)});
    Noise same_mask = op;
    same_mask.x = dy;
    same_mask.out = tape.gradient(x);
    tape.run(same_mask);
  });
  return y;
}

Tensor drop(Tape& tape, const Tensor& x, float rate, float scale) {
  require(rate >= 0 && rate < 1, "dropout: the rate {} is not in [0, 1)", rate);
  return tape.mode().training && rate > 0 ? corrupt(tape, x, Noise::Kind::drop, rate, scale) : x;
}

}  // namespace

Tensor dropout(Tape& tape, const Tensor& x, float rate) { return drop(tape, x, rate, 1 / (1 - rate)); }

Tensor mask_noise(Tape& tape, const Tensor& x, float rate) { return drop(tape, x, rate, 1); }

Tensor gaussian_noise(Tape& tape, const Tensor& x, float deviation) {
  return tape.mode().training && deviation != 0 ? corrupt(tape, x, Noise::Kind::gaussian, 0, deviation) : x;
}

}  // namespace wattsplit
