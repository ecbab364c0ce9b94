#include "kernels/gather.h"

#include <algorithm>
#include <cmath>

#include "kernels/cpu/workers.h"

namespace wattsplit::cpu {

// A window is contiguous in the series, so the C library's copy is the tuned kernel.
template <>
void run(Workers& workers, const Gather& op) {
  const int64_t size = int64_t{op.steps} * op.series.columns;
  workers.for_each(op.batch, workers.threads_for(op.batch * size / 4), [&](int b, Scratch&) {
    const int start = op.starts[*op.cursor * op.batch + b];
    if (start < 0 && op.blank_padding) {
      std::fill_n(op.out + b * size, size, NAN);
    } else {
      std::copy_n(&op.series.at((start < 0 ? ~start : start) + op.offset, 0), size, op.out + b * size);
    }
  });
}

}  // namespace wattsplit::cpu
