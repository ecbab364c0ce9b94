#include "nn/check.h"
#include "nn/ops.h"

namespace wattsplit {

Tensor reshape(Tape& tape, const Tensor& x, const Shape& shape) {
  require(shape.size() == x.shape().size(), "reshape: {} cannot become {}", x.shape().text(), shape.text());
  return {(x.is_whole() ? x : scale(tape, x, 1)).storage(), shape};
}

Tensor slice_channels(Tape& tape, const Tensor& x, int first, int count) {
  const Shape& shape = x.shape();
  require(first >= 0 && count > 0 && first + count <= shape.channels,
          "slice_channels: {} has no {} channels from {} on", shape.text(), count, first);
  const bool reshaped = shape.rows() != x.storage()->shape.rows();
  const Tensor source = reshaped ? scale(tape, x, 1) : x;
  return {source.storage(), {shape.batch, shape.time, count}, source.first_channel() + first};
}

Tensor concatenate(Tape& tape, const std::vector<Tensor>& parts) {
  require(!parts.empty(), "concatenate: there are no parts");
  Shape shape{parts[0].shape().batch, parts[0].shape().time, 0};
  Tensor trained_part;
  for (const Tensor& part : parts) {
    require(part.shape().batch == shape.batch && part.shape().time == shape.time,
            "concatenate: {} does not fit beside {}", part.shape().text(), parts[0].shape().text());
    shape.channels += part.shape().channels;
    if (part.needs_gradient()) trained_part = part;
  }
  Tensor y = tape.result(shape, {trained_part});
  int first = 0;
  for (const Tensor& part : parts) {
    const Tensor place = slice_channels(tape, y, first, part.shape().channels);
    tape.run(Elementwise{.a = part.view(), .out = {place.view()}});
    tape.on_backward(place, [part, &tape](const View& dy) {
      if (const Output d_part = tape.gradient(part)) tape.run(Elementwise{.a = dy, .out = d_part});
    });
    first += part.shape().channels;
  }
  return y;
}

}  // namespace wattsplit
