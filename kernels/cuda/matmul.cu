#include "kernels/matmul.h"

#include "kernels/cuda/common.cuh"

namespace wattsplit::cuda {
namespace {

constexpr int kThreads = 128;
constexpr int kTileDepth = 16;

/// Reads a matrix of windows four columns at a time.
struct Operand {
  Windows windows;
  Divisor steps;
  Divisor channels;
  bool aligned;  ///< No quad straddles two taps, and each is one 16-byte load.

  explicit Operand(const Windows& w)
      : windows(w),
        steps(w.out_steps),
        channels(w.channels),
        aligned(quad_aligned(w.data, w.row_stride) && w.group_stride % 4 == 0 && w.channels % 4 == 0) {}

  /// Zero at and beyond `end_row` and `end_column`.
  __device__ Quad load(int group, int row, int end_row, int column, int end_column) const {
    const Divisor::Result at = steps.divide(row);
    const auto find = [&](int n) -> const float* {
      const auto [tap, channel] = channels.divide(n);
      const float* source = windows.find(group, at.quotient, at.remainder, tap);
      return source != nullptr && row < end_row && n < end_column ? source + channel : nullptr;
    };
    Quad quad{};
    if (aligned) {
      if (const float* source = find(column)) quad = *reinterpret_cast<const Quad*>(source);
    } else {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (const float* source = find(column + i)) quad.at[i] = *source;
      }
    }
    return quad;
  }
};

/// One operand's tile on its way from global memory, through registers, to shared memory. There it always lies as
/// [kTileDepth, Width], whether the operand's rows run along the depth or across it.
template <int Width, bool RowsAlongDepth>
struct Stage {
  static constexpr int kStride = Width + 4;  // Spreads a transposing store over the banks.
  static constexpr int kSize = kTileDepth * kStride;
  static constexpr int kQuads = Width * kTileDepth / 4;
  static constexpr int kQuadsPerRow = (RowsAlongDepth ? kTileDepth : Width) / 4;
  static constexpr int kRounds = (kQuads + kThreads - 1) / kThreads;

  Quad held[kRounds];

  __device__ void fetch(const Operand& operand, int group, int first, int end, int k, int end_k) {
#pragma unroll
    for (int round = 0; round < kRounds; ++round) {
      const int quad = round * kThreads + threadIdx.x;
      const int row = quad / kQuadsPerRow, column = quad % kQuadsPerRow * 4;
      if (quad >= kQuads) continue;
      held[round] = RowsAlongDepth ? operand.load(group, first + row, end, k + column, end_k)
                                   : operand.load(group, k + row, end_k, first + column, end);
    }
  }

  __device__ void commit(float* tile) const {
#pragma unroll
    for (int round = 0; round < kRounds; ++round) {
      const int quad = round * kThreads + threadIdx.x;
      const int row = quad / kQuadsPerRow, column = quad % kQuadsPerRow * 4;
      if (quad >= kQuads) continue;
      if constexpr (RowsAlongDepth) {
#pragma unroll
        for (int i = 0; i < 4; ++i) tile[(column + i) * kStride + row] = held[round].at[i];
      } else {
        *reinterpret_cast<Quad*>(tile + row * kStride + column) = held[round];
      }
    }
  }
};

/// A product with few tiles is split along its depth to fill the GPU, and a second kernel adds up the parts in order.
struct Job {
  Matmul op;
  Operand a;
  Operand b;
  int parts;
  int part_depth;
  View partials;  ///< [parts × groups × result_rows(), n]

  /// C's rows, and after them the column sums if they are wanted.
  WATTSPLIT_PORTABLE int result_rows() const { return op.c.rows + (op.column_sums ? 1 : 0); }

  __device__ void finish(int group, int row, int column, Quad sums) const {
    const int count = op.c.columns - column;
    if (row == op.c.rows) return put_quad(sums, op.column_sums.write, &op.column_sums.at(group, column), count);
    const Quad bias = op.bias != nullptr ? load_quad(op.bias + group * op.c.columns + column, count) : Quad{};
#pragma unroll
    for (int i = 0; i < 4; ++i) sums.at[i] = activate(op.activation, sums.at[i] + bias.at[i]);
    put_quad(sums, op.c.write, &op.c.at(row, column) + group * op.c_group_stride, count);
  }

  __device__ void deliver(int part, int group, int row, int column, const Quad& sums) const {
    if (parts == 1) return finish(group, row, column, sums);
    *reinterpret_cast<Quad*>(&partials.at((part * op.groups + group) * result_rows() + row, column)) = sums;
  }
};

/// A block owns a [TileRows, TileColumns] tile of one group's C over one part of the depth; a thread, ThreadRows × 4
/// of it, in registers. While one pair of tiles is multiplied out of shared memory the next is on its way, so there
/// is one barrier a tile: it publishes the tiles just stored, and frees the other pair.
template <Transpose Form, int TileRows, int TileColumns>
struct Tiling {
  using StageA = Stage<TileRows, Form != Transpose::a>;
  using StageB = Stage<TileColumns, Form == Transpose::b>;
  static constexpr int kThreadRows = TileRows * TileColumns / 4 / kThreads;
  static constexpr int kPairSize = StageA::kSize + StageB::kSize;
};

template <Transpose Form, int TileRows, int TileColumns>
__global__ void __launch_bounds__(kThreads, 3) matmul_kernel(Job job) {
  using T = Tiling<Form, TileRows, TileColumns>;
  const Matmul& op = job.op;
  const int group = blockIdx.z % op.groups, part = blockIdx.z / op.groups;
  const int top = blockIdx.x * TileRows, left = blockIdx.y * TileColumns;
  const int first_k = part * job.part_depth, end_k = min(op.depth(), first_k + job.part_depth);
  const int row = threadIdx.x / (TileColumns / 4) * T::kThreadRows, column = threadIdx.x % (TileColumns / 4) * 4;

  typename T::StageA next_a;
  typename T::StageB next_b;
  const auto fetch = [&](int k) {
    next_a.fetch(job.a, group, top, op.c.rows, k, end_k);
    next_b.fetch(job.b, group, left, op.c.columns, k, end_k);
  };
  Quad sums[T::kThreadRows] = {};
  Quad column_sums{};
  await_inputs();
  fetch(first_k);
  for (int k = first_k, buffer = 0; k < end_k; k += kTileDepth, buffer ^= 1) {
    float* tile_a = shared_memory<float>() + buffer * T::kPairSize;
    float* tile_b = tile_a + T::StageA::kSize;
    next_a.commit(tile_a);
    next_b.commit(tile_b);
    __syncthreads();
    if (k + kTileDepth < end_k) fetch(k + kTileDepth);
#pragma unroll
    for (int d = 0; d < kTileDepth; ++d) {
      const Quad b = *reinterpret_cast<const Quad*>(tile_b + d * T::StageB::kStride + column);
      const Quad* a = reinterpret_cast<const Quad*>(tile_a + d * T::StageA::kStride + row);
#pragma unroll
      for (int q = 0; q < T::kThreadRows / 4; ++q) {
        const Quad rows = a[q];
#pragma unroll
        for (int n = 0; n < 16; ++n) sums[4 * q + n / 4].at[n % 4] += rows.at[n / 4] * b.at[n % 4];
      }
#pragma unroll
      for (int j = 0; j < 4; ++j) column_sums.at[j] += Form == Transpose::a ? b.at[j] : 0;
    }
  }

  if (left + column >= op.c.columns) return;
#pragma unroll
  for (int i = 0; i < T::kThreadRows; ++i) {
    if (top + row + i < op.c.rows) job.deliver(part, group, top + row + i, left + column, sums[i]);
  }
  if (Form == Transpose::a && op.column_sums && top + row == 0)
    job.deliver(part, group, op.c.rows, left + column, column_sums);
}

struct PartsJob {
  Job job;
  Quads quads;
};

__global__ void add_parts_kernel(PartsJob parts) {
  const Job& job = parts.job;
  const Quads::Place place = parts.quads.place();
  await_inputs();
  if (place.count == 0) return;
  const int rows = job.op.groups * job.result_rows();
  Quad sums{};
#pragma unroll 16
  for (int part = 0; part < job.parts; ++part) {
    const Quad partial = *reinterpret_cast<const Quad*>(&job.partials.at(part * rows + place.row, place.column));
#pragma unroll
    for (int i = 0; i < 4; ++i) sums.at[i] += partial.at[i];
  }
  job.finish(place.row / job.result_rows(), place.row % job.result_rows(), place.column, sums);
}

template <Transpose Form, int TileRows, int TileColumns>
void launch_tiles(Plan& plan, const Matmul& op) {
  const Grid tiles{ceil_div(op.c.rows, TileRows), ceil_div(op.c.columns, TileColumns), op.groups};
  // Aim at two blocks a multiprocessor, but split only a depth that is worth the second launch.
  constexpr int kLeastPart = 4 * kTileDepth;
  const int wanted = 2 * plan.multiprocessors() / (tiles.x * tiles.y * tiles.z);
  const int parts = op.depth() < 4 * kLeastPart ? 1 : std::clamp(std::min(wanted, op.depth() / kLeastPart), 1, 64);
  Job job{op, Operand(op.a), Operand(op.b), 1, round_up(ceil_div(op.depth(), parts), kTileDepth)};
  job.parts = ceil_div(op.depth(), job.part_depth);
  const View result{nullptr, op.groups * job.result_rows(), op.c.columns, round_up(op.c.columns, 4)};
  if (job.parts > 1) {
    job.partials = {plan.temporary(job.parts * result.rows * result.stride), job.parts * result.rows, result.columns,
                    result.stride};
  }
  launch<matmul_kernel<Form, TileRows, TileColumns>>(plan, {tiles.x, tiles.y, op.groups * job.parts}, kThreads,
                                                     2 * Tiling<Form, TileRows, TileColumns>::kPairSize * sizeof(float),
                                                     job);
  if (job.parts > 1) launch_items<add_parts_kernel>(plan, Quads(result).count(), PartsJob{job, Quads(result)});
}

template <Transpose Form>
void launch_form(Plan& plan, const Matmul& op) {
  // Small tiles spread a small product over more multiprocessors; large ones load less for each multiply-add.
  const int64_t large_tiles = int64_t{ceil_div(op.c.rows, 64)} * ceil_div(op.c.columns, 64) * op.groups;
  if (op.c.columns <= 32) return launch_tiles<Form, 64, 32>(plan, op);
  if (large_tiles < plan.multiprocessors() && Form != Transpose::a) return launch_tiles<Form, 32, 64>(plan, op);
  launch_tiles<Form, 64, 64>(plan, op);
}

}  // namespace

template <>
void run(Plan& plan, const Matmul& op) {
  plan.branch(op.deferred, [&] {
    if (op.transpose == Transpose::none) launch_form<Transpose::none>(plan, op);
    if (op.transpose == Transpose::b) launch_form<Transpose::b>(plan, op);
    if (op.transpose == Transpose::a) launch_form<Transpose::a>(plan, op);
  });
}

}  // namespace wattsplit::cuda
