#pragma once

// Three CUDA kernels, each in rungs from the naive one to the one that ships. docs/guide/cuda-ladders.md climbs
// them.

#include "kernels/device.h"

namespace wattsplit {

struct Rung {
  std::string ladder;  ///< The layer that it computes, forward and backward: "dense", "conv" or "lstm".
  std::string name;
  Precision precision;  ///< What it rounds its operands to.
  /// A device that runs that layer's kernels in this rung's way, and all others as they ship.
  std::function<std::unique_ptr<Device>()> open;
  /// How many launches it makes of these kernels on a GPU of an H100's size. It needs no GPU.
  std::function<int(const std::vector<Kernel>&)> count_launches;
};

/// Each ladder from the bottom up. A build without CUDA has none on a GPU, and opening one throws if there is no GPU.
std::vector<Rung> rungs_on_gpu();
std::vector<Rung> rungs_on_fibers();

}  // namespace wattsplit
