#include "nn/check.h"
#include "nn/ops.h"

namespace wattsplit {
namespace {

/// For each series of the batch, each row of `out` gets the sum of all rows of `in`, times what fills `factors`. That
/// is the product of a constant [rows of out, rows of in] with the series.
void sum_rows(Tape& tape, const Tensor& factors, int batch, const View& in, const Output& out) {
  const int rows_in = in.rows / batch, rows_out = out.rows / batch;
  tape.run(Matmul{.a = Windows::of(View{factors.view().data, rows_out, rows_in, rows_in}),
                  .b = Windows::of(in.row_range(0, rows_in), rows_in * in.stride),
                  .c = {out.row_range(0, rows_out), out.write},
                  .c_group_stride = rows_out * out.stride,
                  .groups = batch,
                  .training = tape.mode().training});
}

/// A mean and a repeat are each other's gradient, so both are this. One of the two lengths is 1.
Tensor sum_to_length(Tape& tape, const Tensor& x, int steps, float factor) {
  const Shape& shape = x.shape();
  const Tensor factors = tape.constant({1, 1, steps * shape.time}, std::vector(steps * shape.time, factor));
  Tensor y = tape.result({shape.batch, steps, shape.channels}, {x});
  sum_rows(tape, factors, shape.batch, x.view(), {y.view()});
  tape.on_backward(y, [=, &tape](const View& dy) {
    if (const Output dx = tape.gradient(x)) sum_rows(tape, factors, x.shape().batch, dy, dx);
  });
  return y;
}

}  // namespace

Tensor mean_over_time(Tape& tape, const Tensor& x) {
  return sum_to_length(tape, x, 1, 1 / static_cast<float>(x.shape().time));
}

Tensor repeat_over_time(Tape& tape, const Tensor& x, int steps) {
  require(x.shape().time == 1 && steps > 0, "repeat_over_time: {} cannot be repeated for {} steps", x.shape().text(),
          steps);
  return sum_to_length(tape, x, steps, 1);
}

}  // namespace wattsplit
