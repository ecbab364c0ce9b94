// A product with few tiles is split along its depth to fill the GPU. This adds up the parts, always in the same order.

#include "kernels/cuda/parts.cuh"
#include "kernels/operands.h"

namespace wattsplit::cuda {
namespace {

/// What is left to do of one product. A thread owns one quad of its C or its column sums.
struct Share {
  Parts parts;
  Output c;
  int64_t c_group_stride;
  const float* bias;
  Activation activation;
  Output column_sums;
  Divisor quads_in_a_row;
  Divisor rows;
};

struct BlockShare {
  int product;
  int first_quad;
};

struct PartsJob {
  const Share* shares;
  const BlockShare* blocks;
};

__global__ void __launch_bounds__(kItemThreads, 2) add_parts_kernel(PartsJob job) {
  const BlockShare mine = job.blocks[blockIdx.x];
  const Share share = job.shares[mine.product];
  const auto [all_rows, quad] = share.quads_in_a_row.divide(mine.first_quad + threadIdx.x);
  const auto [group, row] = share.rows.divide(all_rows);
  const int column = 4 * quad, count = share.c.columns - column;
  await_inputs();
  if (group >= share.parts.groups) return;
  const bool in_c = row < share.c.rows;
  Quad sums = in_c && share.bias != nullptr ? load_quad(share.bias + group * share.c.columns + column, count) : Quad{};
  sums += sum_parts(share.parts, group, row, column,
                    [](const float* at) { return *reinterpret_cast<const Quad*>(in_global_memory(at)); });
  if (!in_c) return put_quad(sums, share.column_sums.write, &share.column_sums.at(group, column), count);
  put_quad(activate(share.activation, sums), share.c.write, &share.c.at(row, column) + group * share.c_group_stride,
           count);
}

}  // namespace

void add_up_parts(Plan& plan, const std::vector<Product>& products) {
  std::vector<Share> shares;
  std::vector<BlockShare> blocks;
  std::vector<View> writes;
  for (const Product& product : products) {
    const Parts& parts = product.parts;
    for (int quad = 0; quad < parts.part_size() / 4; quad += kItemThreads)
      blocks.push_back({static_cast<int>(shares.size()), quad});
    shares.push_back({parts, product.c, product.c_group_stride, product.bias, product.activation, product.column_sums,
                      Divisor(parts.stride / 4), Divisor(parts.rows)});
    writes.insert(writes.end(),
                  {source_of(Windows::of(product.c, product.c_group_stride), parts.groups), product.column_sums});
  }
  launch<add_parts_kernel>(plan, {static_cast<int>(blocks.size())}, kItemThreads, 0,
                           PartsJob{plan.memory().upload<Share>(shares), plan.memory().upload<BlockShare>(blocks)});
  plan.last().describe("add parts", writes);
}

}  // namespace wattsplit::cuda
