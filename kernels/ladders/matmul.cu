// The ladder of the matrix product, C = activation(A B + bias). Each rung loads less for each multiply-add:
//
//     1  thread per output     2 loads from global memory
//     2  shared tiles          1/8 from global memory, and 2 from shared memory
//     3  register tiles        1/32 from global memory, and 1/2 from shared memory
//     4  copies in flight      ../cuda/block_product.cuh
//
// and the rungs above that, in ../cuda/warp_product.cuh, make the multiply-adds on tensor cores.
//
// Every kernel begins with await_inputs(), which waits for the kernel before it.

#include "kernels/cuda/common.cuh"
#include "kernels/ladders/rungs.h"

namespace wattsplit::cuda {
namespace {

/// With a stride for each direction, transposing is swapping them, so one kernel also makes both gradients.
struct Matrix {
  const float* data;
  int rows;
  int columns;
  int64_t row_stride;
  int64_t column_stride;

  __device__ float at(int row, int column) const { return data[row * row_stride + column * column_stride]; }
  /// A tile may hang over the edge.
  __device__ float or_zero(int row, int column) const { return row < rows && column < columns ? at(row, column) : 0; }
};

struct PlainProduct {
  Matrix a;  ///< [m, depth]
  Matrix b;  ///< [depth, n]
  Output c;  ///< [m, n]
  const float* bias = nullptr;
  Activation activation = Activation::none;

  __device__ void finish(int row, int column, float sum) const {
    if (row >= c.rows || column >= c.columns) return;
    c.put(row, column, activate(activation, sum + (bias != nullptr ? bias[column] : 0)));
  }
};

// Rung 1: thread per output.

/// Neighbouring threads own neighbouring columns, so a warp reads one value of A and 32 in a row of B.
__global__ void thread_per_output_kernel(PlainProduct p) {
  const int row = item_index() / p.c.columns, column = item_index() % p.c.columns;
  await_inputs();
  if (row >= p.c.rows) return;
  float sum = 0;
  for (int k = 0; k < p.a.columns; ++k) sum += p.a.at(row, k) * p.b.at(k, column);
  p.finish(row, column, sum);
}

// Rung 2: shared tiles.

constexpr int kSide = 16;  ///< A block is kSide × kSide threads, here and in rung 3.

struct SmallTiles {
  float a[kSide][kSide];
  float b[kSide][kSide];
};

/// A block owns 16 × 16 of C, and a thread one element. Each thread loads one value of each tile, and uses sixteen.
__global__ void shared_tiles_kernel(PlainProduct p) {
  SmallTiles& tiles = *shared_memory<SmallTiles>();
  const int y = threadIdx.x / kSide, x = threadIdx.x % kSide;
  const int row = blockIdx.x * kSide + y, column = blockIdx.y * kSide + x;
  await_inputs();
  float sum = 0;
  for (int first = 0; first < p.a.columns; first += kSide) {
    tiles.a[y][x] = p.a.or_zero(row, first + x);
    tiles.b[y][x] = p.b.or_zero(first + y, column);
    __syncthreads();  // The tiles are whole before anyone reads them.
    for (int k = 0; k < kSide; ++k) sum += tiles.a[y][k] * tiles.b[k][x];
    __syncthreads();  // Everyone has read them before they are overwritten.
  }
  p.finish(row, column, sum);
}

// Rung 3: register tiles.

constexpr int kEach = 4;
constexpr int kWide = kSide * kEach;

struct WideTiles {
  float a[kWide][kSide];
  float b[kSide][kWide];
};

/// A block owns 64 × 64 of C, and a thread 4 × 4: every sixteenth row from y, and every sixteenth column from x.
/// Loops over them are unrolled, since an array stays in registers only if all its indices are constants.
__global__ void register_tiles_kernel(PlainProduct p) {
  WideTiles& tiles = *shared_memory<WideTiles>();
  const int y = threadIdx.x / kSide, x = threadIdx.x % kSide;
  const int top = blockIdx.x * kWide, left = blockIdx.y * kWide;
  await_inputs();
  float sums[kEach][kEach] = {};
  for (int first = 0; first < p.a.columns; first += kSide) {
#pragma unroll
    for (int n = 0; n < kWide; n += kSide) {
      tiles.a[y + n][x] = p.a.or_zero(top + y + n, first + x);
      tiles.b[y][x + n] = p.b.or_zero(first + y, left + x + n);
    }
    __syncthreads();
    for (int k = 0; k < kSide; ++k) {
      float a[kEach], b[kEach];  // Eight loads feed sixteen multiply-adds.
#pragma unroll
      for (int i = 0; i < kEach; ++i) {
        a[i] = tiles.a[y + i * kSide][k];
        b[i] = tiles.b[k][x + i * kSide];
      }
#pragma unroll
      for (int n = 0; n < kEach * kEach; ++n) sums[n / kEach][n % kEach] += a[n / kEach] * b[n % kEach];
    }
    __syncthreads();
  }
#pragma unroll
  for (int n = 0; n < kEach * kEach; ++n)
    p.finish(top + y + n / kEach * kSide, left + x + n % kEach * kSide, sums[n / kEach][n % kEach]);
}

// The host's side.

Matrix matrix_of(const Windows& plain, bool transposed) {
  if (transposed) return {plain.data, plain.columns(), plain.rows(), 1, plain.row_stride};
  return {plain.data, plain.rows(), plain.columns(), plain.row_stride, 1};
}

/// A bias's gradient, the sums of B's columns, is a second product: a row of ones times B.
std::vector<PlainProduct> products_of(Plan& plan, const Matmul& op) {
  const Matrix a = matrix_of(op.a, op.transpose == Transpose::a), b = matrix_of(op.b, op.transpose == Transpose::b);
  std::vector<PlainProduct> products{{a, b, op.c, op.bias, op.activation}};
  if (op.column_sums) {
    const Matrix ones{plan.memory().upload<float>(std::vector{1.0F}), 1, b.rows, 0, 0};
    products.push_back({ones, b, {op.column_sums.row_range(0, 1), op.column_sums.write}});
  }
  return products;
}

Grid tiles_of(const View& c, int side) { return {ceil_div(c.rows, side), ceil_div(c.columns, side)}; }

}  // namespace

void matmul_thread_per_output(Plan& plan, const Matmul& op) {
  for (const PlainProduct& p : products_of(plan, op)) launch_items<thread_per_output_kernel>(plan, p.c.size(), p);
}

void matmul_shared_tiles(Plan& plan, const Matmul& op) {
  for (const PlainProduct& p : products_of(plan, op))
    launch<shared_tiles_kernel>(plan, tiles_of(p.c, kSide), kSide * kSide, sizeof(SmallTiles), p);
}

void matmul_register_tiles(Plan& plan, const Matmul& op) {
  for (const PlainProduct& p : products_of(plan, op))
    launch<register_tiles_kernel>(plan, tiles_of(p.c, kWide), kSide * kSide, sizeof(WideTiles), p);
}

}  // namespace wattsplit::cuda
