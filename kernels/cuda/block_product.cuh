#pragma once

// A block's share of a product: it streams chunks of A and B through shared memory, its warps multiply them, and their
// sums meet in shared memory again on their way to C.

#include "kernels/cuda/operand.cuh"
#include "kernels/cuda/warp_product.cuh"

namespace wattsplit::cuda {

/// Which tile a block owns.
struct TilePlace {
  int row_tile;
  int column_tile;
  int group;
  int part;

  __device__ static TilePlace of(const Product& product, int block) {
    const auto [strips, row_tile] = product.row_tiles.divide(block);
    const auto [groups, column_tile] = product.column_tiles.divide(strips);
    const auto [part, group] = product.groups.divide(groups);
    return {row_tile, column_tile, group, part};
  }
};

class BlockProduct {
 public:
  __device__ BlockProduct(const Product& product, const TilePlace& place, float* memory)
      : product_(product),
        memory_(memory),
        group_(place.group),
        part_(place.part),
        top_(place.row_tile * product.tiling.rows),
        left_(place.column_tile * product.tiling.columns) {}

  /// B is usually a layer's weights, whose first chunks can be fetched before the inputs are ready.
  __device__ void start_early() const {
#pragma unroll 1
    for (int chunk = 0; product_.early_b && chunk < kChunksInFlight - 1; ++chunk) start_chunk(/*of_b=*/true, chunk);
  }

  /// There is one barrier a chunk: it publishes the chunk that has arrived, and frees the buffer of the one before.
  __device__ void run() const {
    if (product_.adds_to_c) start_tile(product_.old_c, group_, rows(), columns(), memory_ + product_.old_c_offset);
    const Quad bias = load_bias();
    WarpSums sums = {};
    float column_sum = 0;
#pragma unroll 1
    for (int chunk = 1 - kChunksInFlight; chunk < 0 || depth_of(chunk).count > 0; ++chunk) {
      if (chunk >= 0) {
        await_copies<kChunksInFlight - 2>();
        __syncthreads();
      }
#pragma unroll 1
      for (int operand = 0; operand < (chunk < 0 && product_.early_b ? 1 : 2); ++operand)
        start_chunk(operand == 1, chunk + kChunksInFlight - 1);
      close_copies();
      if (chunk < 0) continue;
      multiply_chunk(chunk, sums);
      if (sums_columns()) column_sum += sum_column(chunk);
    }
    __syncthreads();
    put_aside(sums, column_sum);
    __syncthreads();
    write_tile(bias);
    if (sums_columns()) write_column_sums();
  }

 private:
  struct Warp {
    int row;
    int column;
    int layer;  ///< Which share of the depth it has.
  };

  __device__ const Tiling& tiling() const { return product_.tiling; }
  __device__ Span rows() const { return {top_, tiling().rows, product_.c.rows}; }
  __device__ Span columns() const { return {left_, tiling().columns, product_.c.columns}; }
  __device__ bool sums_columns() const { return product_.column_sums && top_ == 0; }
  __device__ int sums_stride() const { return tiling().columns + 4; }
  __device__ float* layer(int n) const { return memory_ + n * tiling().rows * sums_stride(); }

  /// Whole slabs, the last of which may end in zeros. The count is not positive past the last chunk.
  __device__ Span depth_of(int chunk) const {
    const int first = part_ * tiling().part_depth + chunk * tiling().chunk_depth;
    const int end = min(product_.depth, (part_ + 1) * tiling().part_depth);
    return {first, min(tiling().chunk_depth, (end - first + kSlabDepth - 1) & -kSlabDepth), end};
  }

  __device__ float* buffer(bool of_b, int chunk) const {
    return memory_ + chunk % kChunksInFlight * (product_.a.size + product_.b.size) + (of_b ? product_.a.size : 0);
  }

  __device__ void start_chunk(bool of_b, int chunk) const {
    const Operand& operand = of_b ? product_.b : product_.a;
    const Span depth = depth_of(chunk), across = of_b ? columns() : rows();
    if (depth.count <= 0) return;
    Span lines = depth, within = across;
    if (operand.lines_along_depth) lines = across, within = depth;
    start_tile(operand, group_, lines, within, buffer(of_b, chunk));
  }

  __device__ Warp warp() const {
    const auto [rest, down] = product_.warps_down.divide(threadIdx.x / kWarp);
    const auto [layer, across] = product_.warps_across.divide(rest);
    return {product_.warps_down.divide(tiling().rows).quotient * down,
            product_.warps_across.divide(tiling().columns).quotient * across, layer};
  }

  __device__ Panel panel(bool of_b, int chunk, int first) const {
    const Operand& operand = of_b ? product_.b : product_.a;
    const int across_stride = operand.lines_along_depth ? operand.stride : 1;
    return {buffer(of_b, chunk) + first * across_stride, across_stride, operand.lines_along_depth ? 1 : operand.stride};
  }

  /// A flipped tiling makes Cᵀ = Bᵀ Aᵀ, so the panels change places.
  __device__ void multiply_chunk(int chunk, WarpSums& sums) const {
    const Warp mine = warp();
    if (mine.layer >= tiling().warps_deep) return;
    const bool flipped = tiling().flipped;
    multiply_panels(tiling().shape, product_.arithmetic, panel(flipped, chunk, flipped ? mine.column : mine.row),
                    panel(!flipped, chunk, flipped ? mine.row : mine.column), mine.layer * kSlabDepth,
                    depth_of(chunk).count, tiling().warps_deep * kSlabDepth, sums);
  }

  /// The threads take the tile's columns in turn, and those that share one divide its depth.
  __device__ int column_lanes() const { return product_.tile_columns.divide(kPassThreads).quotient; }
  __device__ float sum_column(int chunk) const {
    const auto [lane, column] = product_.tile_columns.divide(threadIdx.x);
    const Panel b = panel(true, chunk, column);
    const int lanes = column_lanes(), end = lane < lanes ? depth_of(chunk).count : 0;
    float sum = 0;
#pragma unroll 4
    for (int k = lane; k < end; k += lanes) sum += b.at(0, k);
    return sum;
  }

  __device__ void put_aside(const WarpSums& sums, float column_sum) const {
    const Warp mine = warp();
    const int stride = sums_stride();
    const bool flipped = tiling().flipped;
    layer(tiling().warps_deep)[threadIdx.x] = column_sum;
    if (mine.layer >= tiling().warps_deep) return;
    store_sums(tiling().shape, product_.arithmetic, sums, layer(mine.layer) + mine.row * stride + mine.column,
               flipped ? 1 : stride, flipped ? stride : 1);
  }

  /// On the way out a thread owns a quad of columns, in every so many rows.
  __device__ Divisor::Result row_and_column() const {
    const auto [row, column] = product_.tile_columns.divide(4 * threadIdx.x);
    return {row, column};
  }

  __device__ Quad load_bias() const {
    const int column = left_ + row_and_column().remainder;
    if (product_.bias == nullptr || product_.parts.data != nullptr) return {};
    return load_quad(in_global_memory(product_.bias) + group_ * product_.c.columns + column,
                     product_.c.columns - column);
  }

  __device__ void write_tile(const Quad& bias) const {
    const auto [lane, column] = row_and_column();
    const int lanes = product_.tile_columns.divide(4 * kPassThreads).quotient,
              count = product_.c.columns - left_ - column;
    const int end = lane < lanes && count > 0 ? min(tiling().rows, product_.c.rows - top_) : 0;
    const bool whole = product_.parts.data == nullptr;
    const Activation activation = whole ? product_.activation : Activation::none;
    const int64_t stride = whole ? product_.c.stride : product_.parts.stride;
    float* const corner =
        in_global_memory(whole ? &product_.c.at(top_, left_ + column) + group_ * product_.c_group_stride
                               : product_.parts.at(part_, group_, top_, left_ + column));
    const int layers = tiling().warps_deep, layer_size = tiling().rows * sums_stride(), line = sums_stride();
    const int old_offset = product_.adds_to_c ? product_.old_c_offset : 0;
#pragma unroll 1
    for (int row = lane; row < end; row += lanes) {
      const float* first = memory_ + row * line + column;
      Quad sum = bias;
      if (old_offset != 0) sum += *reinterpret_cast<const Quad*>(first + old_offset);
#pragma unroll 2
      for (int n = 0; n < layers; ++n) sum += *reinterpret_cast<const Quad*>(first + n * layer_size);
      put_quad(activate(activation, sum), Write::overwrite, corner + row * stride, count);
    }
  }

  __device__ void write_column_sums() const {
    const int column = threadIdx.x;
    if (column >= min(tiling().columns, product_.c.columns - left_)) return;
    float sum = 0;
    for (int lane = 0; lane < column_lanes(); ++lane)
      sum += layer(tiling().warps_deep)[lane * tiling().columns + column];
    if (product_.parts.data == nullptr) return product_.column_sums.put(group_, left_ + column, sum);
    *product_.parts.at(part_, group_, product_.c.rows, left_ + column) = sum;
  }

  const Product& product_;
  float* memory_;
  int group_;
  int part_;
  int top_;
  int left_;
};

}  // namespace wattsplit::cuda
