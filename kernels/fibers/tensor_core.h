#pragma once

#include <cstdint>

#include "kernels/precision.h"

namespace wattsplit::fibers {

/// The registers that a warp's 32 lanes give to `mma.sync`.
struct Fragments {
  uint32_t a[32][4];
  uint32_t b[32][2];
  float c[32][4];
};

/// C += A B, where A is [16, depth] and B is [depth, 8], as NVIDIA's "PTX ISA" lays them out over the lanes.
void multiply_fragments(Precision precision, int depth, Fragments& warp);

}  // namespace wattsplit::fibers
