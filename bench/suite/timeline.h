#pragma once

#include "kernels/kernel.h"
#include "support/text_table.h"

namespace wattsplit::bench {

/// A row for each launch of the kernels on the first GPU, with its microseconds. Only in a build with CUDA.
TextRows gpu_timeline(const std::vector<Kernel>& kernels, double seconds);

}  // namespace wattsplit::bench
