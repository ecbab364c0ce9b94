#include "kernels/matmul.h"

#include "kernels/reference/backend.h"

namespace wattsplit::reference {
namespace {

float element(const Windows& windows, int group, int row, int column) {
  const float* tap = windows.find(group, row / windows.out_steps, row % windows.out_steps, column / windows.channels);
  return tap != nullptr ? tap[column % windows.channels] : 0;
}

}  // namespace

template <>
void run(const Matmul& op) {
  for (int g = 0; g < op.groups; ++g) {
    const auto a = [&](int i, int k) -> double {
      return rounded(op.transpose == Transpose::a ? element(op.a, g, k, i) : element(op.a, g, i, k), op.precision);
    };
    const auto b = [&](int k, int j) -> double {
      return rounded(op.transpose == Transpose::b ? element(op.b, g, j, k) : element(op.b, g, k, j), op.precision);
    };
    for (int j = 0; j < op.c.columns; ++j) {
      for (int i = 0; i < op.c.rows; ++i) {
        double sum = op.bias != nullptr ? op.bias[g * op.c.columns + j] : 0;
        for (int k = 0; k < op.depth(); ++k) sum += a(i, k) * b(k, j);
        op.c.put(i, g * op.c_group_stride + j, activate(op.activation, sum));
      }
      if (!op.column_sums) continue;
      double sum = 0;
      for (int k = 0; k < op.depth(); ++k) sum += element(op.b, g, k, j);
      op.column_sums.put(g, j, sum);
    }
  }
}

}  // namespace wattsplit::reference
