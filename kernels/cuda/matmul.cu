#include "kernels/cuda/matmul.cuh"

#include "kernels/cuda/operand.cuh"

namespace wattsplit::cuda {
namespace {

struct Job {
  Matmul op;
  Operand a;
  Operand b;
  int part_depth;
  Parts parts;  ///< Without data, the sums go straight to C. A part's rows are C's, and then the column sums.

  __device__ float* c_at(int group, int row, int column) const {
    return &op.c.at(row, column) + group * op.c_group_stride;
  }
};

/// Not inlined: a copy for each of a thread's sums would be several times as long as the rest of the kernel.
__attribute__((noinline)) __device__ Quad activate_quad(Activation activation, Quad quad) {
#pragma unroll
  for (float& value : quad.at) value = activate(activation, value);
  return quad;
}

/// The first `count` of four floats. With a `Run` of 4 they are known to be aligned, and all or none.
template <int Run>
__device__ Quad load_runs(const float* from, int count) {
  Quad quad{};
#pragma unroll
  for (int i = 0; i < 4; i += Run) {
    if (i < count) *reinterpret_cast<Floats<Run>*>(quad.at + i) = *reinterpret_cast<const Floats<Run>*>(from + i);
  }
  return quad;
}

template <int Run>
__device__ void store_runs(const Quad& quad, float* to, int count) {
#pragma unroll
  for (int i = 0; i < 4; i += Run) {
    if (i < count) *reinterpret_cast<Floats<Run>*>(to + i) = *reinterpret_cast<const Floats<Run>*>(quad.at + i);
  }
}

/// A thread's Rows × 4 sums, in registers, from (row, column) of one group's C.
template <int Rows, int Run>
struct Sums {
  int group;
  int row;
  int column;
  Quad values[Rows] = {};

  /// The sums start from the bias and what C holds, so that those loads overlap the first tile's.
  __device__ void start(const Job& job) {
    const Matmul& op = job.op;
    if (op.c.write == Write::accumulate) {
      const float* old = job.c_at(group, row, column);
#pragma unroll
      for (int i = 0; i < Rows; ++i) values[i] = load_runs<Run>(old + i * op.c.stride, count(op, i));
    }
    if (op.bias == nullptr) return;
    const Quad bias = load_runs<Run>(op.bias + group * op.c.columns + column, count(op, 0));
#pragma unroll
    for (Quad& value : values) value += bias;
  }

  /// The micro-kernel: at each depth, the outer product of `Rows` values of A and four of B.
  template <int StrideA, int StrideB>
  __device__ void add_products(const float* tile_a, const float* tile_b) {
#pragma unroll
    for (int d = 0; d < kTileDepth; ++d) {
      const Quad b = *reinterpret_cast<const Quad*>(tile_b + d * StrideB);
#pragma unroll
      for (int i = 0; i < Rows; i += 4) {
        const Quad a = *reinterpret_cast<const Quad*>(tile_a + d * StrideA + i);
#pragma unroll
        for (int n = 0; n < 16; ++n) values[i + n / 4].at[n % 4] += a.at[n / 4] * b.at[n % 4];
      }
    }
  }

  __device__ void store(const Job& job, int part) {
    const bool whole = job.parts.data == nullptr;
    if (whole && job.op.activation != Activation::none) {
#pragma unroll
      for (Quad& value : values) value = activate_quad(job.op.activation, value);
    }
    float* const to = whole ? job.c_at(group, row, column) : job.parts.at(part, group, row, column);
    const int64_t stride = whole ? job.op.c.stride : job.parts.stride;
#pragma unroll
    for (int i = 0; i < Rows; ++i) store_runs<Run>(values[i], to + i * stride, count(job.op, i));
  }

  /// How many columns C has from this thread's first, in the thread's i-th row.
  __device__ int count(const Matmul& op, int i) const { return row + i < op.c.rows ? op.c.columns - column : 0; }
};

template <Transpose Form, int TileRows, int TileColumns, int Run>
struct Tiling {
  using StageA = Stage<TileRows, Form != Transpose::a, Run>;
  using StageB = Stage<TileColumns, Form == Transpose::b, Run>;
  static constexpr int kThreadRows = TileRows * TileColumns / 4 / kProductThreads;
  static constexpr int kPairSize = StageA::kSize + StageB::kSize;
};

/// A block owns a [TileRows, TileColumns] tile of one group's C over one part of the depth. While one pair of tiles is
/// multiplied out of shared memory the next is on its way, so there is one barrier a tile: it publishes the tiles just
/// stored, and frees the other pair.
template <Transpose Form, int TileRows, int TileColumns, int Run>
__global__ void __launch_bounds__(kProductThreads, 3) matmul_kernel(Job job) {
  using T = Tiling<Form, TileRows, TileColumns, Run>;
  const Matmul& op = job.op;
  const int group = blockIdx.z % op.groups, part = blockIdx.z / op.groups;
  const int top = blockIdx.x * TileRows, left = blockIdx.y * TileColumns;
  const int first_k = part * job.part_depth, end_k = min(op.depth(), first_k + job.part_depth);
  // Of four neighbouring threads, two and two read the same quad of A, and likewise of B. Shared memory serves such a
  // warp in half the time.
  const int pair = threadIdx.x / 2, thread = threadIdx.x;
  const int row = (pair / (TileColumns / 4) * 2 + thread % 2) * T::kThreadRows, column = pair % (TileColumns / 4) * 4;
  // In the top row of blocks, the first threads also add up a column of B each.
  const bool sums_column =
      Form == Transpose::a && op.column_sums && top == 0 && thread < min(TileColumns, op.c.columns - left);

  typename T::StageA next_a(job.a, group, top, op.c.rows);
  typename T::StageB next_b(job.b, group, left, op.c.columns);
  const auto fetch = [&](int k) {
    next_a.fetch(job.a, k, end_k);
    next_b.fetch(job.b, k, end_k);
  };
  Sums<T::kThreadRows, Run> sums{group, top + row, left + column};
  float column_sum = 0;
  await_inputs();
  fetch(first_k);
  if (part == 0) {
    if (sums_column && op.column_sums.write == Write::accumulate) column_sum = op.column_sums.at(group, left + thread);
    sums.start(job);
  }
  for (int k = first_k, buffer = 0; k < end_k; k += kTileDepth, buffer ^= 1) {
    float* tile_a = shared_memory<float>() + buffer * T::kPairSize;
    float* tile_b = tile_a + T::StageA::kSize;
    next_a.commit(tile_a);
    next_b.commit(tile_b);
    // Before the barrier, which keeps the compiler from moving these loads down to where they are used.
    if (k + kTileDepth < end_k) fetch(k + kTileDepth);
    __syncthreads();
    sums.template add_products<T::StageA::kStride, T::StageB::kStride>(tile_a + row, tile_b + column);
    if (sums_column) {
#pragma unroll
      for (int d = 0; d < kTileDepth; ++d) column_sum += tile_b[d * T::StageB::kStride + thread];
    }
  }
  sums.store(job, part);
  if (sums_column) {
    *(job.parts.data == nullptr ? &op.column_sums.at(group, left + thread)
                                : job.parts.at(part, group, op.c.rows, left + thread)) = column_sum;
  }
}

struct PartsJob {
  Job job;
  Quads quads;
};

__global__ void __launch_bounds__(kItemThreads, 2) add_parts_kernel(PartsJob all) {
  const Job& job = all.job;
  const Matmul& op = job.op;
  const Quads::Place place = all.quads.place();
  const int group = place.row / job.parts.rows, row = place.row % job.parts.rows;
  await_inputs();
  if (place.count == 0) return;
  Quad sums = job.parts.sum(group, row, place.column, [](const float* at) { return load_runs<4>(at, 4); });
  if (row < op.c.rows && op.activation != Activation::none) sums = activate_quad(op.activation, sums);
  put_quad(sums, Write::overwrite,
           row < op.c.rows ? job.c_at(group, row, place.column) : &op.column_sums.at(group, place.column), place.count);
}

/// Aims at two blocks a multiprocessor, but splits only a depth that is worth adding up afterwards.
int depth_of_parts(int depth, int tiles, int multiprocessors) {
  constexpr int kLeastPart = 4 * kTileDepth, kMostParts = 64;
  const int wanted = std::clamp(std::min(2 * multiprocessors / tiles, depth / kLeastPart), 1, kMostParts);
  return round_up(ceil_div(depth, depth < 4 * kLeastPart ? 1 : wanted), kTileDepth);
}

bool in_quads(const Job& job) {
  const Matmul& op = job.op;
  return job.a.in_quads() && job.b.in_quads() && quad_aligned(op.c.data, op.c.stride) && op.c_group_stride % 4 == 0 &&
         quad_aligned(op.bias, op.c.columns);
}

template <Transpose Form, int TileRows, int TileColumns>
Job launch_tiles(Plan& plan, const Matmul& op, bool leave_parts) {
  Grid grid{ceil_div(op.c.rows, TileRows), ceil_div(op.c.columns, TileColumns), op.groups};
  Job job{op, Operand(op.a), Operand(op.b),
          depth_of_parts(op.depth(), grid.x * grid.y * grid.z, plan.multiprocessors())};
  Parts& parts = job.parts = {nullptr, ceil_div(op.depth(), job.part_depth), op.groups,
                              op.c.rows + (op.column_sums ? 1 : 0), round_up(op.c.columns, 4)};
  if (parts.count > 1 || leave_parts) parts.data = plan.temporary(parts.count * parts.part_size());
  grid.z *= parts.count;
  const int shared_bytes = 2 * Tiling<Form, TileRows, TileColumns, 1>::kPairSize * sizeof(float);
  if (in_quads(job)) {
    launch<matmul_kernel<Form, TileRows, TileColumns, 4>>(plan, grid, kProductThreads, shared_bytes, job);
  } else {
    launch<matmul_kernel<Form, TileRows, TileColumns, 1>>(plan, grid, kProductThreads, shared_bytes, job);
  }
  return job;
}

template <Transpose Form>
Job launch_form(Plan& plan, const Matmul& op, bool leave_parts) {
  // Small tiles spread a small product over more multiprocessors; large ones load less for each multiply-add.
  // A weight's gradient is deep, and is spread by splitting instead.
  const int64_t large_tiles = int64_t{ceil_div(op.c.rows, 64)} * ceil_div(op.c.columns, 64) * op.groups;
  if (op.c.columns <= 32) return launch_tiles<Form, 64, 32>(plan, op, leave_parts);
  if (op.c.rows <= 32 || (large_tiles < plan.multiprocessors() && Form != Transpose::a))
    return launch_tiles<Form, 32, 64>(plan, op, leave_parts);
  return launch_tiles<Form, 64, 64>(plan, op, leave_parts);
}

Job launch_product(Plan& plan, const Matmul& op, bool leave_parts) {
  if (op.transpose == Transpose::a) return launch_form<Transpose::a>(plan, op, leave_parts);
  if (op.transpose == Transpose::b) return launch_form<Transpose::b>(plan, op, leave_parts);
  return launch_form<Transpose::none>(plan, op, leave_parts);
}

}  // namespace

Parts multiply_in_parts(Plan& plan, const Matmul& op) { return launch_product(plan, op, true).parts; }

template <>
void run(Plan& plan, const Matmul& op) {
  plan.branch(op.deferred, [&] {
    const Job job = launch_product(plan, op, false);
    if (job.parts.data == nullptr) return;
    const Quads quads({nullptr, op.groups * job.parts.rows, op.c.columns});
    launch_items<add_parts_kernel>(plan, quads.count(), PartsJob{job, quads});
  });
}

}  // namespace wattsplit::cuda
