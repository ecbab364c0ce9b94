#include "kernels/matmul.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/matmul.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/batch_norm-inl.h"
#include "kernels/cpu/windows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

// A block of B is packed into L2, and blocks of A pass by it.
constexpr int kBlockRows = 64;
constexpr int kBlockDepth = 256;
constexpr int kBlockColumns = 384;

/// One thread's share of one group's product: a block of C, over a range of the depth.
struct Share {
  int group;
  Block block;
  int first_k;
  int end_k;
  Output c;            ///< Where the block goes.
  Output column_sums;  ///< Likewise; optional.
};

void add_column_sums(const Right b, int depth, const Output sums) {
  for_each_vector(sums.columns, [&](int j, int count) {
    const float* column = b.at(0, j);
    Vector sum = splat(0);
    for (int k = 0; k < depth; ++k) sum = sum + load(column + k * b.row_stride);
    put(sum, sums.write, sums.data + j, count);
  });
}

void apply(Activation activation, const View c) {
  const int rows = c.contiguous() ? 1 : c.rows, columns = static_cast<int>(c.size() / rows);
  for (int i = 0; i < rows; ++i) {
    float* row = &c.at(i, 0);
    for_each_vector(columns,
                    [&](int j, int count) { store(activate(activation, load(row + j, count)), row + j, count); });
  }
}

/// c = start + a block of A · B
void multiply_block(const Windows& a, int group, const Block& block, const Right& b, const Start& start, const View& c,
                    float* buffer, Upcoming& upcoming) {
  for_each_piece(a, group, block, buffer, [&](const Piece& piece) {
    const View rows = c.row_range(piece.top, piece.rows);
    multiply(piece.values, b.from(piece.left, 0),
             piece.first ? start.from(piece.top, 0) : Start{rows.data, rows.stride}, rows, &upcoming);
  });
}

/// c = start + (a block of A)ᵀ · B
void multiply_block_transposed(const Windows& a, int group, const Block& block, const Right& b, Start start,
                               const View& c, float* buffer, Upcoming& upcoming) {
  const Start so_far{c.data, c.stride};
  if (!a.plain() && start.data != c.data) {  // A piece may leave rows of c out.
    multiply({a.data, 0, 0}, b, start, c);
    start = so_far;
  }
  const auto add_piece = [&](const Piece& piece) {
    const Left& values = piece.values;
    for (int tap = 0; tap < values.taps; ++tap) {
      const int top = piece.left + tap * values.depth;
      multiply({values.data + tap * values.tap_stride, piece.rows, 1, values.row_stride}, b.from(piece.top, 0),
               start.from(top, 0), c.row_range(top, values.depth), &upcoming);
    }
  };
  // A tile walks down a column of A, and rows a large power of two apart would evict each other.
  if (a.row_stride % 128 == 0) return add_piece(Piece::whole(copy_block(a, group, block, buffer)));
  for_each_piece(a, group, block, buffer, add_piece);
}

/// A block of op(B), packed.
Right pack_block(const Matmul& op, int group, const Block& block, float* packed, float* buffer) {
  const Right b = Right::packed(packed, block.rows);
  if (op.transpose == Transpose::b) {
    const View source = view_block(op.b, group, {block.left, block.columns, block.top, block.rows}, buffer);
    pack_transposed([&](int row) { return &source.at(row, 0); }, block.columns, block.rows, b);
  } else {
    pack(view_block(op.b, group, block, buffer), b);
  }
  return b;
}

/// `norm`, if given, is applied to each block of C while that is in the cache.
void multiply_share(const Matmul& op, const BatchNorm* norm, const Share& share, Scratch& scratch) {
  constexpr int kSide = std::max(kBlockDepth, kBlockColumns);
  const auto [packed, buffer] = scratch.take(Right::packed_size(kBlockDepth, kBlockColumns), kSide * padded(kSide));
  const bool transposed = op.transpose == Transpose::a;
  // For a few rows of A, packing B would cost more than using it. It is read in place, a few whole rows at a time.
  const bool few_rows = op.transpose == Transpose::none && op.b.plain() && share.block.rows <= 2 * kTileRows && !norm;
  for (int j = 0, columns = 0; j < share.block.columns; j += columns) {
    const int rest = share.block.columns - j, left = share.block.left + j;
    const bool in_place = few_rows && rest >= kPanelWidth;
    columns = in_place ? rest / kLanes * kLanes : std::min(kBlockColumns, rest);
    const int most_depth = in_place ? 32 : transposed ? kBlockDepth / 2 : kBlockDepth;
    for (int k = share.first_k, depth = 0; k < share.end_k; k += depth) {
      depth = std::min(most_depth, share.end_k - k);
      const Block of_b{k, depth, left, columns};
      const Right b = in_place ? Right{view_block(op.b, share.group, of_b, buffer).data, op.b.row_stride}
                               : pack_block(op, share.group, of_b, packed, buffer);
      const bool first = k == share.first_k, last = k + depth == share.end_k;
      if (share.column_sums) {
        add_column_sums(b, depth,
                        {share.column_sums.slice(j, columns), first ? share.column_sums.write : Write::accumulate});
      }
      Upcoming upcoming;
      if (transposed) {
        expect_rows(op.a, share.group, k + depth, depth, upcoming);
        expect_rows(op.b, share.group, k + depth, depth, upcoming);
      }
      const int most_rows = transposed ? kBlockDepth : kBlockRows;
      for (int i = 0; i < share.block.rows; i += most_rows) {
        const int top = share.block.top + i;
        const View c = share.c.row_range(i, std::min(most_rows, share.block.rows - i)).slice(j, columns);
        const float* bias = op.bias != nullptr ? op.bias + share.group * op.c.columns + left : nullptr;
        const Start start = first && share.c.write == Write::overwrite ? Start{bias} : Start{c.data, c.stride};
        if (transposed) {
          multiply_block_transposed(op.a, share.group, {k, depth, top, c.rows}, b, start, c, buffer, upcoming);
        } else {
          upcoming = {};
          if (c.contiguous()) upcoming.add(c.data + c.size(), c.data + 2 * c.size());
          if (depth == op.depth()) expect_rows(op.a, share.group, top + c.rows, c.rows, upcoming);
          multiply_block(op.a, share.group, {top, c.rows, k, depth}, b, start, c, buffer, upcoming);
        }
        if (first && bias != nullptr && share.c.write == Write::accumulate)
          put_rows({const_cast<float*>(bias), c.rows, columns, 0}, {c, Write::accumulate});
        if (last && op.activation != Activation::none) apply(op.activation, c);
        if (last && norm != nullptr) normalise(*norm, top, c.rows, left, columns);
      }
    }
  }
}

Output group_of(const Matmul& op, int group) {
  Output c = op.c;
  c.data += group * op.c_group_stride;
  return c;
}

/// A weight's gradient is a small C from a long sum. The depth is cut into parts that depend on the shape alone.
void multiply_in_parts(Workers& workers, const Matmul& op, int parts, int threads) {
  const int m = op.c.rows, n = op.c.columns;
  const int64_t part_size = round_up(int64_t{m + 1} * n, 16);  // The last row is for the column sums.
  float* partials = workers.shared().take(op.groups * parts * part_size)[0];
  const auto partial = [&](int group, int part) {
    return View{partials + (group * parts + part) * part_size, m + 1, n, n};
  };
  workers.for_each(parts * op.groups, threads, [&](int task, Scratch& scratch) {
    const int group = task % op.groups, part = task / op.groups;
    const View sums = partial(group, part);
    multiply_share(op, nullptr,
                   {group,
                    {0, m, 0, n},
                    static_cast<int>(int64_t{op.depth()} * part / parts),
                    static_cast<int>(int64_t{op.depth()} * (part + 1) / parts),
                    {sums.row_range(0, m)},
                    {op.column_sums ? sums.row_range(m, 1) : View{}}},
                   scratch);
  });
  for (int group = 0; group < op.groups; ++group) {
    add_up(partial(group, 0), parts, part_size, group_of(op, group));
    if (!op.column_sums) continue;
    add_up(partial(group, 0).row_range(m, 1), parts, part_size,
           {op.column_sums.row_range(group, 1), op.column_sums.write});
  }
}

void multiply_and_normalise(Workers& workers, const Matmul& op, const BatchNorm* norm) {
  const int m = op.c.rows, n = op.c.columns;
  const int threads = workers.threads_for(int64_t{m} * op.depth() * op.groups * ceil_div(n, kLanes) / 2);
  if (op.transpose == Transpose::a && op.bias == nullptr && op.activation == Activation::none) {
    const int parts = std::min(16, op.depth() / std::max({kBlockDepth, m, n})) & ~1;
    if (parts > 1) return multiply_in_parts(workers, op, parts, threads);
  }
  // The threads divide C's longer side, since each reads all of the other operand.
  const bool by_rows = m >= n;
  const int piece = by_rows ? round_up(ceil_div(m, threads), kTileRows) : round_up(ceil_div(n, threads), kLanes);
  workers.for_each(ceil_div(by_rows ? m : n, piece) * op.groups, threads, [&](int task, Scratch& scratch) {
    const int group = task % op.groups, first = task / op.groups * piece;
    const Block block =
        by_rows ? Block{first, std::min(piece, m - first), 0, n} : Block{0, m, first, std::min(piece, n - first)};
    Share share{group, block, 0, op.depth()};
    share.c = {group_of(op, group).row_range(block.top, block.rows).slice(block.left, block.columns), op.c.write};
    if (op.column_sums && block.top == 0) {
      share.column_sums = {op.column_sums.row_range(group, 1).slice(block.left, block.columns), op.column_sums.write};
    }
    multiply_share(op, norm, share, scratch);
  });
}

void matmul(Workers& workers, const Matmul& op) { multiply_and_normalise(workers, op, nullptr); }

void normalised_matmul(Workers& workers, const NormalisedMatmul& op) {
  for (int j = 0; j < op.norm.x.columns; ++j) op.norm.settle(j, 0, 0);
  multiply_and_normalise(workers, op.product, &op.norm);
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wattsplit::cpu {
WATTSPLIT_DISPATCH(Matmul, matmul)
WATTSPLIT_DISPATCH(NormalisedMatmul, normalised_matmul)
}  // namespace wattsplit::cpu
#endif
