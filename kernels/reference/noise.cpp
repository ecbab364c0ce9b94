#include "kernels/noise.h"

#include <numbers>

#include "kernels/reference/backend.h"

namespace wattsplit::reference {

template <>
void run(const Noise& op) {
  for (int index = 0; index < op.x.size(); ++index) {
    const int i = index / op.x.columns;
    const int j = index % op.x.columns;
    const uint32_t word = random_bits(op.seed, op.stream, *op.step, index / 4).v[index % 4];
    if (op.kind == Noise::Kind::drop) {
      op.out.put(i, j, word < op.threshold() ? 0 : op.scale * op.x.at(i, j));
    } else {
      const double radius = std::sqrt(-2 * std::log(double{uniform_from_half(word >> 16)}));
      op.out.put(i, j, op.x.at(i, j) + op.scale * radius * std::cos(2 * std::numbers::pi * uniform_from_half(word)));
    }
  }
}

}  // namespace wattsplit::reference
