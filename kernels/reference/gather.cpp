#include "kernels/gather.h"

#include "kernels/reference/backend.h"

namespace wattsplit::reference {

template <>
void run(const Gather& op) {
  float* out = op.out;
  for (int b = 0; b < op.batch; ++b) {
    const int start = op.starts[*op.cursor * op.batch + b];
    for (int t = 0; t < op.steps; ++t) {
      for (int c = 0; c < op.series.columns; ++c) {
        *out++ = start < 0 && op.blank_padding ? NAN : op.series.at((start < 0 ? ~start : start) + op.offset + t, c);
      }
    }
  }
}

}  // namespace wattsplit::reference
