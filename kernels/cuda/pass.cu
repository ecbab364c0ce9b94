// The kernel that runs a pass (pass.h). Being the same code for every layer, it also stays in the instruction caches.

#include "kernels/cuda/block_product.cuh"
#include "kernels/cuda/sum_stages.cuh"

namespace wattsplit::cuda {
namespace {

template <class T>
__device__ void copy_table(T* to, const T* from, int count) {
#pragma unroll 1
  for (int i = threadIdx.x; i < count * static_cast<int>(sizeof(T) / sizeof(Quad)); i += kPassThreads)
    start_copy<4>(reinterpret_cast<float*>(to) + 4 * i, reinterpret_cast<const float*>(from) + 4 * i, true);
}

template <int Run, class Op>
__device__ void run_in_runs(const Op& op, const Pass& pass, const Stage& stage, const Region& region, int row_tile,
                            Pair* exchange) {
  if constexpr (kIsSum<Op>) {
    sum_rows<Run>(op, pass, stage, region, row_tile, exchange);
  } else {
#pragma unroll 1
    for (int first = 0; first < region.columns; first += Run * stage.across.value()) {
      const Sweep<Run> sweep(pass, stage, region, first);
      if (sweep.active) run_stage(op, sweep);
    }
  }
}

/// Finds the stage's op among those of StageOp, from the `Kind`-th on, and runs it.
template <int Kind = 0>
__device__ void dispatch(const Pass& pass, const Stage& stage, const Region& region, int row_tile, Pair* exchange) {
  if constexpr (Kind + 1 < std::variant_size_v<StageOp>) {
    if (stage.kind != Kind) return dispatch<Kind + 1>(pass, stage, region, row_tile, exchange);
  }
  using Op = std::variant_alternative_t<Kind, StageOp>;
  const Op& op = *reinterpret_cast<const Op*>(stage.op);
  if constexpr (kIsSum<Op>) {
    if (stage.merges) return merge_blocks(op, pass, stage, region, exchange);
  }
  stage.in_quads ? run_in_runs<4>(op, pass, stage, region, row_tile, exchange)
                 : run_in_runs<1>(op, pass, stage, region, row_tile, exchange);
}

/// Whether all the other blocks of this strip have finished. If so, what they wrote can be read. The ticket goes back
/// to 0 with the last block, ready for the next step.
__device__ bool is_last_block(unsigned* ticket, int blocks) {
  __syncthreads();
  const unsigned last = blocks - 1;
  return __syncthreads_or(threadIdx.x == 0 && draw_ticket(ticket, last) == last);
}

__global__ void __launch_bounds__(kPassThreads, 2) pass_kernel(const __grid_constant__ Pass pass) {
  auto* const product = shared_memory<Product>();
  auto* const stages = reinterpret_cast<Stage*>(product + 1);
  auto* const memory = reinterpret_cast<float*>(stages + pass.all);
  const bool multiplies = pass.product_count > 0;
  int which = 0;
  while (which + 1 < pass.product_count && pass.first_blocks[which + 1] <= static_cast<int>(blockIdx.x)) ++which;
  copy_table(product, pass.products + which, multiplies ? 1 : 0);
  copy_table(stages, pass.stages, pass.all);
  close_copies();
  await_copies<0>();
  __syncthreads();

  const int block = blockIdx.x - pass.first_blocks[which];
  const TilePlace place = multiplies ? TilePlace::of(*product, block) : TilePlace{block};
  if (multiplies) BlockProduct(*product, place, memory).start_early();
  await_inputs();
#pragma unroll 1
  for (int n = 0;; ++n) {
    if (n == pass.before && multiplies) {
      if (n > 0) __syncthreads();
      BlockProduct(*product, place, memory).run();
      if (n < pass.body) __syncthreads();
    }
    if (n == pass.all) return;
    const int strip = pass.in_strips ? place.group * product->column_tiles.value() + place.column_tile : 0;
    if (n == pass.body && !is_last_block(pass.tickets + strip, pass.row_tiles)) return;

    const Stage& stage = stages[n];
    const int top = place.row_tile * pass.tile_rows;
    Region region{top, min(pass.tile_rows, pass.rows - top), 0, stage.columns};
    if (n >= pass.body) region.top = 0, region.rows = 1;
    if (pass.in_strips) {
      const int width = n < pass.before ? product->a.windows.channels : product->c.columns;
      const int left = place.column_tile * product->tiling.columns;
      region.left = place.group * width + left;
      region.columns = n < pass.before ? width : min(product->tiling.columns, width - left);
    }
    if (stage.barrier) __syncthreads();
    dispatch(pass, stage, region, place.row_tile, reinterpret_cast<Pair*>(memory));
  }
}

}  // namespace

void launch_pass(Plan& plan, const Pass& pass, int blocks, int shared_bytes) {
  launch<pass_kernel>(plan, {blocks}, kPassThreads, shared_bytes, pass);
}

}  // namespace wattsplit::cuda
