#pragma once

#include <optional>

#include "kernels/cpu/workers.h"

namespace wattsplit::cpu {

/// A product as a program holds it: with what its neighbour and its earlier runs add to it.
struct CompiledMatmul {
  Matmul product;
  /// The batch norm outside training that overwrites the result. Applied to each block, it costs no pass over memory.
  std::optional<BatchNorm> norm;

  /// A B that never changes is packed for good at the second run, since one run would not repay that.
  struct Kept {
    Scratch memory;
    float* packed = nullptr;
    bool has_run = false;
  };
  std::shared_ptr<Kept> kept;
};

}  // namespace wattsplit::cpu
