#include "kernels/cpu/compiled_matmul.h"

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

/// One thread's share of one group's product: a block of C.
struct Share {
  int group;
  Block block;
  Output c;            ///< Where the block goes.
  Output column_sums;  ///< Likewise; optional.
};

/// A thread's room for a block of B, packed, and for a block of windows that has to be written out.
struct Buffers {
  float* packed;
  float* windows;

  explicit Buffers(Scratch& scratch) {
    constexpr int kSide = std::max(kBlockDepth, kBlockColumns);
    const auto taken = scratch.take(Right::packed_size(kBlockDepth, kBlockColumns), kSide * padded(kSide));
    packed = taken[0];
    windows = taken[1];
  }
};

/// Packs a block of op(B) into `b`.
Right pack_block(const Matmul& op, int group, const Block& block, const Right& b, const Buffers& buffers) {
  if (op.transpose == Transpose::b) {
    const View source = view_block(op.b, group, {block.left, block.columns, block.top, block.rows}, buffers.windows);
    pack_transposed([&](int row) { return &source.at(row, 0); }, block.columns, block.rows, b);
  } else {
    pack(view_block(op.b, group, block, buffers.windows), b);
  }
  return b;
}

Right kept_b(const Matmul& op, float* kept, int group) {
  return Right::packed(kept + group * Right::packed_size(op.depth(), op.c.columns), op.depth());
}

/// All of op(B), packed; null unless it is worth keeping.
float* keep_b(Workers& workers, const CompiledMatmul& compiled) {
  const Matmul& op = compiled.product;
  const auto& kept = compiled.kept;
  if (!kept || op.c.columns < kLanes || !std::exchange(kept->has_run, true)) return nullptr;
  if (kept->packed != nullptr) return kept->packed;
  float* packed = kept->memory.take(op.groups * Right::packed_size(op.depth(), op.c.columns))[0];
  workers.for_each(op.groups, 1, [&](int group, Scratch& scratch) {
    for (int j = 0; j < op.c.columns; j += kBlockColumns) {
      for (int k = 0; k < op.depth(); k += kBlockDepth) {
        const Block block{k, std::min(kBlockDepth, op.depth() - k), j, std::min(kBlockColumns, op.c.columns - j)};
        pack_block(op, group, block, kept_b(op, packed, group).from(k, j), Buffers(scratch));
      }
    }
  });
  return kept->packed = packed;
}

void apply(Activation activation, const View c) {
  const int rows = c.contiguous() ? 1 : c.rows, columns = static_cast<int>(c.size() / rows);
  for (int i = 0; i < rows; ++i) {
    float* row = &c.at(i, 0);
    for_each_vector(columns,
                    [&](int j, int count) { store(activate(activation, load(row + j, count)), row + j, count); });
  }
}

View bias_of(const Matmul& op, int group, int left, const View& c) {
  if (op.bias == nullptr) return {};
  return {const_cast<float*>(op.bias) + group * op.c.columns + left, c.rows, c.columns, 0};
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

/// Passes the share's rows of A by one block of B. Each block of C is finished while it is in the cache.
void multiply_rows(const Matmul& op, const Normaliser* norm, const Share& share, const Block& of_b, const Right& b,
                   const Buffers& buffers) {
  const bool first = of_b.top == 0, last = of_b.top + of_b.rows == op.depth();
  const bool accumulate = share.c.write == Write::accumulate;
  for (int i = 0; i < share.block.rows; i += kBlockRows) {
    const int top = share.block.top + i, rows = std::min(kBlockRows, share.block.rows - i);
    const View c = share.c.row_range(i, rows).slice(of_b.left - share.block.left, of_b.columns);
    const View bias = bias_of(op, share.group, of_b.left, c);
    Upcoming upcoming;
    const int next = std::min(kBlockRows, share.block.rows - i - rows);
    upcoming.add(c.row_range(rows, next));
    if (first && last) upcoming.add(newly_read(op.a, share.group, top + rows, next));
    multiply_block(op.a, share.group, {top, rows, of_b.top, of_b.rows}, b,
                   first && !accumulate ? Start{bias.data} : Start{c.data, c.stride}, c, buffers.windows, upcoming);
    if (last && accumulate && bias) put_rows(bias, {c, Write::accumulate});
    if (last && op.activation != Activation::none) apply(op.activation, c);
    if (last && norm != nullptr) normalise(*norm, top, rows, of_b.left, of_b.columns);
  }
}

/// A · B or A · Bᵀ
void multiply_share(const Matmul& op, float* kept, const Normaliser* norm, const Share& share, const Buffers& buffers) {
  const int end = share.block.left + share.block.columns;
  if (kept && share.block.rows <= kTileRows && op.a.plain()) {  // Memory sets the pace, and is fastest read in order.
    for (int j = share.block.left; j < end; j += kPanelWidth) {
      multiply_rows(op, norm, share, {0, op.depth(), j, std::min(kPanelWidth, end - j)},
                    kept_b(op, kept, share.group).from(0, j), buffers);
    }
    return;
  }
  // For a few rows of A, packing B would cost more than using it. It is read in place, a few whole rows at a time.
  const bool few_rows = !kept && op.transpose == Transpose::none && op.b.plain() && share.block.rows <= 2 * kTileRows;
  for (int j = share.block.left, columns = 0; j < end; j += columns) {
    const bool in_place = few_rows && end - j >= kPanelWidth;
    columns = in_place ? (end - j) / kLanes * kLanes : std::min(kBlockColumns, end - j);
    const int most_depth = in_place ? kBlockDepth / 8 : kBlockDepth;
    for (int k = 0; k < op.depth(); k += most_depth) {
      const Block block{k, std::min(most_depth, op.depth() - k), j, columns};
      const Right b = kept ? kept_b(op, kept, share.group).from(k, j)
                      : in_place
                          ? Right{view_block(op.b, share.group, block, nullptr).data, op.b.row_stride}
                          : pack_block(op, share.group, block, Right::packed(buffers.packed, block.rows), buffers);
      multiply_rows(op, norm, share, block, b, buffers);
    }
  }
}

/// c = start + (a block of A)ᵀ · B
void multiply_block_transposed(const Windows& a, int group, const Block& block, const Right& b, Start start,
                               const View& c, float* buffer, Upcoming& upcoming) {
  if (!a.plain() && start.data != c.data) {  // A piece may leave rows of c out.
    multiply({a.data, 0, 0}, b, start, c);
    start = {c.data, c.stride};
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
  if (a.row_stride % 256 == 0) return add_piece(Piece::whole(copy_block(a, group, block, buffer)));
  for_each_piece(a, group, block, buffer, add_piece);
}

void add_column_sums(const Right b, int depth, const Output sums) {
  for_each_vector(sums.columns, [&](int j, int count) {
    const float* column = b.at(0, j);
    Vector sum = splat(0);
    for (int k = 0; k < depth; ++k) sum = sum + load(column + k * b.row_stride);
    put(sum, sums.write, sums.data + j, count);
  });
}

/// Aᵀ · B, over the depth from `first_k` to `end_k`. Both operands stream past, and C stays in the cache.
void multiply_share_transposed(const Matmul& op, const Share& share, int first_k, int end_k, const Buffers& buffers) {
  constexpr int kDepth = kBlockDepth / 2;
  for (int j = 0; j < share.block.columns; j += kBlockColumns) {
    const int columns = std::min(kBlockColumns, share.block.columns - j);
    for (int k = first_k; k < end_k; k += kDepth) {
      const int depth = std::min(kDepth, end_k - k);
      const Right b = pack_block(op, share.group, {k, depth, share.block.left + j, columns},
                                 Right::packed(buffers.packed, depth), buffers);
      const auto write = [&](const Output& out) { return k == first_k ? out.write : Write::accumulate; };
      if (share.column_sums) add_column_sums(b, depth, {share.column_sums.slice(j, columns), write(share.column_sums)});
      Upcoming upcoming;
      for (const Windows* operand : {&op.a, &op.b})
        upcoming.add(newly_read(*operand, share.group, k + depth, std::min(depth, end_k - k - depth)));
      for (int i = 0; i < share.block.rows; i += kBlockDepth) {
        const View c = share.c.row_range(i, std::min(kBlockDepth, share.block.rows - i)).slice(j, columns);
        multiply_block_transposed(op.a, share.group, {k, depth, share.block.top + i, c.rows}, b,
                                  write(share.c) == Write::overwrite ? Start{} : Start{c.data, c.stride}, c,
                                  buffers.windows, upcoming);
      }
    }
  }
  if (const View bias = bias_of(op, share.group, share.block.left, share.c))
    put_rows(bias, {share.c, Write::accumulate});
  if (op.activation != Activation::none) apply(op.activation, share.c);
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
    const auto first_k = [&](int64_t index) { return static_cast<int>(op.depth() * index / parts); };
    const Share share{group, {0, m, 0, n}, {sums.row_range(0, m)}, {op.column_sums ? sums.row_range(m, 1) : View{}}};
    multiply_share_transposed(op, share, first_k(part), first_k(part + 1), Buffers(scratch));
  });
  for (int group = 0; group < op.groups; ++group) {
    add_up(partial(group, 0), parts, part_size, group_of(op, group));
    if (!op.column_sums) continue;
    add_up(partial(group, 0).row_range(m, 1), parts, part_size,
           {op.column_sums.row_range(group, 1), op.column_sums.write});
  }
}

void matmul(Workers& workers, const CompiledMatmul& compiled) {
  const Matmul& op = compiled.product;
  const int m = op.c.rows, n = op.c.columns;
  // Fetching a vector of B takes about as long as using it for four rows.
  const int threads = workers.threads_for(int64_t{m + 4} * op.depth() * op.groups * ceil_div(n, kLanes) / 2);
  if (op.transpose == Transpose::a && op.bias == nullptr && op.activation == Activation::none) {
    const int parts = std::min(16, op.depth() / std::max({kBlockDepth, m, n})) & ~1;
    if (parts > 1) return multiply_in_parts(workers, op, parts, threads);
  }
  float* kept = keep_b(workers, compiled);
  std::optional<Normaliser> norm;
  if (compiled.norm) {
    for (int j = 0; j < n; ++j) compiled.norm->settle(j, 0, 0);
    norm.emplace(*compiled.norm, workers.shared());
  }
  // The threads divide C's longer side, since each reads all of the other operand.
  const bool by_rows = m >= n;
  const int piece =
      by_rows ? round_up(ceil_div(m, threads), kTileRows) : round_up(ceil_div(n, threads), kept ? kPanelWidth : kLanes);
  workers.for_each(ceil_div(by_rows ? m : n, piece) * op.groups, threads, [&](int task, Scratch& scratch) {
    const int group = task % op.groups, first = task / op.groups * piece;
    const Block block =
        by_rows ? Block{first, std::min(piece, m - first), 0, n} : Block{0, m, first, std::min(piece, n - first)};
    Share share{group, block};
    share.c = {group_of(op, group).row_range(block.top, block.rows).slice(block.left, block.columns), op.c.write};
    if (op.column_sums && block.top == 0) {
      share.column_sums = {op.column_sums.row_range(group, 1).slice(block.left, block.columns), op.column_sums.write};
    }
    op.transpose == Transpose::a ? multiply_share_transposed(op, share, 0, op.depth(), Buffers(scratch))
                                 : multiply_share(op, kept, norm ? &*norm : nullptr, share, Buffers(scratch));
  });
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wattsplit::cpu {
WATTSPLIT_DISPATCH(CompiledMatmul, matmul)
}  // namespace wattsplit::cpu
#endif
