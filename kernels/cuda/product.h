#pragma once

// A matrix product as a GPU gets it: its operands, and how it is cut into tiles for blocks and warps.

#include "kernels/cuda/divisor.h"
#include "kernels/cuda/gpu_traits.h"
#include "kernels/matmul.h"

namespace wattsplit::cuda {

constexpr int kWarp = 32;
constexpr int kPassThreads = 256;
/// A warp multiplies this much of the depth at a time.
constexpr int kSlabDepth = 8;
/// While one chunk of the depth is multiplied, the next two are on their way to shared memory.
constexpr int kChunksInFlight = 3;

/// How a warp makes its multiply-adds (warp_product.cuh).
enum class Arithmetic {
  plain,  ///< float32, without tensor cores
  split,  ///< as good as float32, from two products on tensor cores
  tf32,
  bfloat16,
};

/// A warp's sums, in the tensor cores' pieces of 16 × 8. Between them these shapes fit widths of 8, 24, 32, 40 and 48.
struct WarpShape {
  int down;
  int across;
};
constexpr WarpShape kWarpShapes[] = {{1, 1}, {1, 3}, {1, 5}, {2, 4}};
constexpr int kMostPieces = 8;

/// A block owns [rows, columns] of one group's C, over one part of the depth. Its warps divide that tile among them,
/// and where there are warps to spare, the depth too.
struct Tiling {
  int shape = 0;         ///< In kWarpShapes.
  bool flipped = false;  ///< The pieces lie as 8 × 16.
  int warps_down = 1;
  int warps_across = 1;
  int warps_deep = 1;
  int rows = 0;
  int columns = 0;
  int chunk_depth = 0;
  int part_depth = 0;
};

/// A product's partial sums, where its depth is split among blocks: [count, groups, rows, stride]. A part's rows are
/// C's, and then the column sums.
struct Parts {
  float* data = nullptr;
  int count = 1;
  int groups = 1;
  int rows = 0;
  int stride = 0;  ///< Whole quads.

  WATTSPLIT_PORTABLE int64_t part_size() const { return int64_t{groups} * rows * stride; }
  WATTSPLIT_PORTABLE float* at(int part, int group, int row, int column) const {
    return data + part * part_size() + (int64_t{group} * rows + row) * stride + column;
  }
};

/// A matrix of windows (kernels/matmul.h), and how a tile of it lies in shared memory: in lines of `stride` floats,
/// each a stretch of one of its rows.
struct Operand {
  Windows windows;
  Divisor steps;
  Divisor channels;
  Divisor spacing;
  bool plain;
  bool in_quads;  ///< Each four columns lie in one tap, and are one aligned load.
  bool lines_along_depth;
  Divisor across;  ///< How many threads copy one line.
  int lanes;       ///< How many lines they copy at once.
  int stride;
  int size;  ///< Of a tile, in floats.
};

struct alignas(16) Product {
  Operand a;
  Operand b;
  Operand old_c;  ///< If C is added to.
  Output c;
  int64_t c_group_stride;
  const float* bias;
  Activation activation;
  Output column_sums;
  Parts parts;  ///< Without data, the sums go straight to C.
  int depth;
  Arithmetic arithmetic;
  Tiling tiling;
  Divisor row_tiles;
  Divisor column_tiles;
  Divisor groups;
  Divisor warps_down;
  Divisor warps_across;
  Divisor tile_columns;
  bool adds_to_c;
  bool early_b;  ///< The launch before this one does not write B, so it can be fetched while that one runs.
  /// In floats from the start of the product's shared memory. First come the chunks, and later in their place the sums.
  int old_c_offset;
  int shared_floats;

  int blocks() const { return row_tiles.value() * column_tiles.value() * groups.value() * parts.count; }
};

/// Chooses the tiles that should be quickest on `multiprocessors` of this GPU's (tiling.cpp). If that splits the depth,
/// or if `in_parts`, the caller has to give `parts` memory, and to add them up.
Product tile_product(const Matmul& op, const GpuTraits& gpu, Arithmetic arithmetic, int multiprocessors, bool in_parts);

/// The multiply-adds that the tiles hold, with their padding.
double tiled_multiply_adds(const Product& product);

inline bool quad_aligned(const float* data, int64_t stride) {
  return reinterpret_cast<uintptr_t>(data) % (4 * sizeof(float)) == 0 && stride % 4 == 0;
}

}  // namespace wattsplit::cuda
