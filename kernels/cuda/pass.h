#pragma once

// A launch costs more than most of our kernels' work, so one launch does all that it can before its blocks have to hear
// from each other. That is a pass. Each block owns some rows, and takes them through
//
//     stages before  →  a product  →  stages after  →  (the last block to finish) the tail
//
// any of which may be missing. The tail finishes the sums over all rows, and does the scalar work that follows them.
// Every result is still written to global memory, so a pass computes just what its kernels would one by one.
// fusion.h decides what may share a pass. A pass may instead hold many products, each with blocks of its own.

#include <vector>

#include "kernels/cuda/product.h"
#include "kernels/cuda/stage.h"

namespace wattsplit::cuda {

constexpr int kMostProducts = 32;
constexpr int kMostStages = 40;
/// Shared memory for a sum's exchange among a block's threads.
constexpr int kSumBytes = 4 * kPassThreads * sizeof(Pair);

/// The rows that a block's convolution reads: `count` in all, the first `offset` from the block's own. With a large
/// dilation they lie in stretches, with a `gap` after each.
struct Halo {
  static constexpr int kMostRows = 2048, kShift = 20;

  int offset = 0;
  int count = 0;
  int gap = 0;
  int reciprocal = 0;  ///< 2^kShift over the length of a stretch, rounded up.

  /// How far the `index`-th is from the block's first row.
  WATTSPLIT_PORTABLE int row(int index) const { return offset + index + (index * reciprocal >> kShift) * gap; }
};

/// The argument of the kernel. The tables are in global memory, and each block copies what it needs to shared memory.
struct Pass {
  const Product* products = nullptr;
  int product_count = 0;
  int first_blocks[kMostProducts] = {};  ///< Of each product.

  const Stage* stages = nullptr;
  int before = 0;  ///< How many of the stages come before the product,
  int body = 0;    ///< how many before the tail,
  int all = 0;     ///< and how many there are.
  int rows = 0;
  int tile_rows = 0;
  int row_tiles = 0;
  /// A product with several groups or tiles of columns has a strip of blocks for each. A block then takes only its own
  /// columns through the stages, and each strip has its own tail.
  bool in_strips = false;
  Halo halo;
  unsigned* tickets = nullptr;  ///< For each strip, how many of its blocks have finished.
};

class Plan;

/// In pass.cu.
void launch_pass(Plan& plan, const Pass& pass, int blocks, int shared_bytes);

/// One launch that finishes some products that were left in parts (parts.cu).
void add_up_parts(Plan& plan, const std::vector<Product>& products);

}  // namespace wattsplit::cuda
