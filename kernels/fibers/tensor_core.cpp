#include "kernels/fibers/tensor_core.h"

#include <bit>

namespace wattsplit::fibers {

void multiply_fragments(Precision precision, int depth, Fragments& warp) {
  float a[16][16], b[16][8], c[16][8];
  for (int lane = 0; lane < 32; ++lane) {
    const int g = lane / 4, t = lane % 4;
    if (precision == Precision::tf32) {
      const auto value = [](uint32_t bits) { return std::bit_cast<float>(bits & 0xffffe000); };
      for (int v = 0; v < 4; ++v) a[g + 8 * (v % 2)][t + 4 * (v / 2)] = value(warp.a[lane][v]);
      for (int v = 0; v < 2; ++v) b[t + 4 * v][g] = value(warp.b[lane][v]);
    } else {
      const auto value = [](const uint32_t* pairs, int v) {
        return std::bit_cast<float>(pairs[v / 2] >> 16 * (v % 2) << 16);
      };
      for (int v = 0; v < depth / 2; ++v) a[g + 8 * (v / 2 % 2)][2 * t + v % 2 + 8 * (v / 4)] = value(warp.a[lane], v);
      for (int v = 0; v < depth / 4; ++v) b[2 * t + v % 2 + 8 * (v / 2)][g] = value(warp.b[lane], v);
    }
    for (int v = 0; v < 4; ++v) c[g + 8 * (v / 2)][2 * t + v % 2] = warp.c[lane][v];
  }
  for (int k = 0; k < depth; ++k) {
    for (int row = 0; row < 16; ++row) {
      for (int column = 0; column < 8; ++column) c[row][column] += a[row][k] * b[k][column];
    }
  }
  for (int lane = 0; lane < 32; ++lane) {
    for (int v = 0; v < 4; ++v) warp.c[lane][v] = c[lane / 4 + 8 * (v / 2)][2 * (lane % 4) + v % 2];
  }
}

}  // namespace wattsplit::fibers
