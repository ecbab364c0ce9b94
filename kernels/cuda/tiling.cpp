// Our products are small and narrow, and no one tile suits them all. So every tiling is tried against a simple model of
// a multiprocessor's time. The choice depends only on the shape and the kind of GPU, so a seed always gives the same
// bits.

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/cuda/pass.h"

namespace wattsplit::cuda {
namespace {

constexpr int kWarps = kPassThreads / kWarp;
constexpr int kMostParts = 128;
/// What a pass may keep in shared memory besides its product's tiles.
constexpr int kReservedBytes = sizeof(Product) + kMostStages * sizeof(Stage);

bool in_quads(const Windows& windows) {
  return quad_aligned(windows.data, windows.row_stride) && windows.group_stride % 4 == 0 && windows.channels % 4 == 0;
}

/// Of a tile that is `width` across the depth. The padding spreads a warp's loads over all 32 banks of shared memory:
/// it reads eight lines and four places in each, or four lines and eight places.
int line_stride(bool lines_along_depth, int width, int chunk_depth) {
  return lines_along_depth ? chunk_depth + 4 : width | 8;
}

int tile_size(bool lines_along_depth, int width, int chunk_depth) {
  return line_stride(lines_along_depth, width, chunk_depth) * (lines_along_depth ? width : chunk_depth);
}

Operand operand_of(const Windows& windows, bool lines_along_depth, int lines, int length, int stride) {
  const int across = in_quads(windows) ? length / 4 : length;
  return {windows,
          Divisor(windows.out_steps),
          Divisor(windows.channels),
          Divisor(windows.spacing),
          windows.plain(),
          in_quads(windows),
          lines_along_depth,
          Divisor(across),
          kPassThreads / across,
          stride,
          lines * stride};
}

Operand chunk_of(const Windows& windows, bool lines_along_depth, int width, int depth) {
  return operand_of(windows, lines_along_depth, lines_along_depth ? width : depth, lines_along_depth ? depth : width,
                    line_stride(lines_along_depth, width, depth));
}

class Tiler {
 public:
  Tiler(const Matmul& op, const GpuTraits& gpu, Arithmetic arithmetic, int multiprocessors, bool in_parts)
      : op_(op),
        arithmetic_(arithmetic),
        multiprocessors_(multiprocessors),
        in_parts_(in_parts),
        // Where there is room, two blocks share a multiprocessor, so that one launch can start under another.
        most_floats_((std::max(gpu.shared_bytes / 2 - 1024, std::min(gpu.shared_bytes, 64 << 10)) - kReservedBytes) /
                     4) {}

  Tiling quickest() const {
    std::vector<std::pair<double, Tiling>> all;
    for_each_tile([&](Tiling tiling) {
      for (int parts = 1; parts <= kMostParts; parts += ceil_div(parts, 3)) {
        tiling.part_depth = round_up(ceil_div(op_.depth(), parts), kSlabDepth);
        if (parts > 1 && tiling.part_depth < 4 * kSlabDepth) break;
        if (choose_chunks(tiling)) all.emplace_back(cycles(tiling), tiling);
      }
    });
    return std::ranges::min_element(all, {}, &std::pair<double, Tiling>::first)->second;
  }

  int parts(const Tiling& tiling) const { return ceil_div(op_.depth(), tiling.part_depth); }
  bool adds_to_c(const Tiling& tiling) const {
    return op_.c.write == Write::accumulate && parts(tiling) == 1 && !in_parts_;
  }
  static int c_floats(const Tiling& tiling) { return tiling.rows * (tiling.columns + 4); }

  /// The chunks, or in their place each warp's sums and each thread's column sum.
  int working_floats(const Tiling& tiling) const {
    const int chunks = std::min(kChunksInFlight, ceil_div(tiling.part_depth, tiling.chunk_depth));
    const int pair = tile_size(op_.transpose != Transpose::a, tiling.rows, tiling.chunk_depth) +
                     tile_size(op_.transpose == Transpose::b, tiling.columns, tiling.chunk_depth);
    return std::max(chunks * pair, tiling.warps_deep * c_floats(tiling) + kPassThreads);
  }
  int shared_floats(const Tiling& tiling) const {
    return working_floats(tiling) + (adds_to_c(tiling) ? c_floats(tiling) : 0);
  }

 private:
  template <class Body>
  void for_each_tile(const Body& body) const {
    for (int n = 0; n < 2 * std::ssize(kWarpShapes); ++n) {
      const WarpShape& shape = kWarpShapes[n / 2];
      const bool flipped = n % 2 == 1;
      const int rows = flipped ? 8 * shape.across : 16 * shape.down;
      const int columns = flipped ? 16 * shape.down : 8 * shape.across;
      for (int down = 1; down <= std::min(kWarps, ceil_div(op_.c.rows, rows)); ++down) {
        for (int across = 1; across <= std::min(kWarps / down, ceil_div(op_.c.columns, columns)); ++across) {
          if (std::max(down * rows, across * columns) > kPassThreads) continue;
          const int deep = std::min(kWarps / down / across, ceil_div(op_.depth(), 2 * kSlabDepth));
          body(Tiling{n / 2, flipped, down, across, deep, down * rows, across * columns});
        }
      }
    }
  }

  /// The deepest chunks that fit, if any do. With one chunk, all of a block's loads are in flight at once.
  bool choose_chunks(Tiling& tiling) const {
    for (int chunks = ceil_div(tiling.part_depth, kPassThreads);; chunks += ceil_div(chunks, 4)) {
      const int step = chunks == 1 ? kSlabDepth : kSlabDepth * tiling.warps_deep;
      tiling.chunk_depth = std::min(round_up(ceil_div(tiling.part_depth, chunks), step), kPassThreads);
      if (shared_floats(tiling) <= most_floats_) return true;
      if (tiling.chunk_depth <= step) return false;
    }
  }

  /// How long a warp keeps its scheduler busy with one slab: for each value that it loads, and each piece of 16 × 8.
  double slab_cycles(const WarpShape& shape) const {
    const double values = 4 * shape.down + 2 * shape.across, pieces = shape.down * shape.across;
    if (arithmetic_ == Arithmetic::plain) return 20 + 14 * (shape.down + shape.across) + 32 * pieces;
    return 12 + (arithmetic_ == Arithmetic::split ? 5 * values + 6 * pieces : 4 * values + pieces);
  }

  double cycles(const Tiling& tiling) const {
    const int chunks = ceil_div(tiling.part_depth, tiling.chunk_depth);
    const int warps = tiling.warps_down * tiling.warps_across * tiling.warps_deep;
    const int slabs = chunks * ceil_div(tiling.chunk_depth / kSlabDepth, tiling.warps_deep);
    const double multiplying = slabs * std::max(ceil_div(warps, 4) * slab_cycles(kWarpShapes[tiling.shape]), 150.0);
    const auto copies = [](const Windows& windows) { return in_quads(windows) ? 1.0 : 3.0; };
    const double loading = (tiling.rows * copies(op_.a) + tiling.columns * copies(op_.b)) * tiling.part_depth / 10;
    const double storing = tiling.rows * tiling.columns * (tiling.warps_deep + 4) / 32.0;
    const double block = std::max(multiplying, loading) + std::min(multiplying, loading) / 2 + 200 * chunks + storing;

    const int column_tiles = ceil_div(op_.c.columns, tiling.columns);
    const int64_t blocks = int64_t{ceil_div(op_.c.rows, tiling.rows)} * column_tiles * op_.groups * parts(tiling);
    double total = block * ceil_div(blocks, multiprocessors_) + 1500.0 * ceil_div(blocks, 2 * multiprocessors_);
    if (parts(tiling) > 1) {
      total += (op_.deferred || in_parts_ ? 0 : 4000) + 40 * parts(tiling) +
               static_cast<double>(parts(tiling) * op_.c.size() * op_.groups) / (10 * multiprocessors_);
    }
    // More stages can share the launch of a product whose blocks have whole rows.
    if (column_tiles > 1 && op_.c.columns <= 128 && op_.transpose != Transpose::a) total += 1500;
    // Padding also takes time from the other trainings on the GPU.
    const double padded = 1.0 * blocks * tiling.rows * tiling.columns * tiling.part_depth;
    return total * std::sqrt(padded / (1.0 * op_.c.size() * op_.groups * op_.depth()));
  }

  Matmul op_;
  Arithmetic arithmetic_;
  int multiprocessors_;
  bool in_parts_;
  int most_floats_;
};

}  // namespace

Product tile_product(const Matmul& op, const GpuTraits& gpu, Arithmetic arithmetic, int multiprocessors,
                     bool in_parts) {
  const Tiler tiler(op, gpu, arithmetic, multiprocessors, in_parts);
  const Tiling tiling = tiler.quickest();
  return {
      .a = chunk_of(op.a, op.transpose != Transpose::a, tiling.rows, tiling.chunk_depth),
      .b = chunk_of(op.b, op.transpose == Transpose::b, tiling.columns, tiling.chunk_depth),
      .old_c = operand_of(Windows::of(op.c, op.c_group_stride), false, tiling.rows, tiling.columns, tiling.columns + 4),
      .c = op.c,
      .c_group_stride = op.c_group_stride,
      .bias = op.bias,
      .activation = op.activation,
      .column_sums = op.column_sums,
      .parts = {nullptr, tiler.parts(tiling), op.groups, op.c.rows + (op.column_sums ? 1 : 0),
                round_up(op.c.columns, 4)},
      .depth = op.depth(),
      .arithmetic = arithmetic,
      .tiling = tiling,
      .row_tiles = Divisor(ceil_div(op.c.rows, tiling.rows)),
      .column_tiles = Divisor(ceil_div(op.c.columns, tiling.columns)),
      .groups = Divisor(op.groups),
      .warps_down = Divisor(tiling.warps_down),
      .warps_across = Divisor(tiling.warps_across),
      .tile_columns = Divisor(tiling.columns),
      .adds_to_c = tiler.adds_to_c(tiling),
      .early_b = false,
      .old_c_offset = tiler.working_floats(tiling),
      .shared_floats = tiler.shared_floats(tiling)};
}

double tiled_multiply_adds(const Product& product) {
  const Tiling& tiling = product.tiling;
  return 1.0 * product.blocks() / product.parts.count * tiling.rows * tiling.columns *
         round_up(product.depth, kSlabDepth);
}

}  // namespace wattsplit::cuda
