// Aᵀ · B: a weight's gradient.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/matmul_transposed.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/shares-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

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
  if (a.channels < 2 * kTileRows) return for_each_piece(a, group, block, buffer, add_piece);
  // Each tap has its own rows of C. Taken alone, it is cut only where its own padding begins.
  Windows one_tap = a;
  one_tap.taps = 1;
  for (int k = 0, columns = 0; k < block.columns; k += columns) {
    const int tap = (block.left + k) / a.channels, channel = (block.left + k) % a.channels;
    columns = std::min(a.channels - channel, block.columns - k);
    one_tap.offset = a.offset + tap * a.dilation;
    for_each_piece(one_tap, group, {block.top, block.rows, channel, columns}, buffer, [&](Piece piece) {
      piece.left += k;
      add_piece(piece);
    });
  }
}

void add_column_sums(const Right b, int depth, const Output sums) {
  for_each_vector(sums.columns, [&](int j, int count) {
    const float* column = b.at(0, j);
    Vector sum = splat(0);
    for (int k = 0; k < depth; ++k) sum = sum + load(column + k * b.row_stride, count);
    put(sum, sums.write, sums.data + j, count);
  });
}

/// Aᵀ · B, over the depth from `first_k` to `end_k`. Both operands stream past, and C stays in the cache.
void multiply_share_transposed(const Matmul& op, const Share& share, int first_k, int end_k, const Buffers& buffers) {
  constexpr int kDepth = kBlockDepth / 2;
  // If one pass makes all of C, writing it is much of the work, and goes fastest along a few whole rows at a time.
  const bool one_pass = op.a.plain() && op.b.plain() && op.depth() <= kDepth;
  const int most_rows = one_pass ? 2 * kTileRows : kBlockDepth;
  const int most_columns = one_pass ? kBlockDepth / op.depth() * kBlockColumns : kBlockColumns;
  for (int j = 0; j < share.block.columns; j += most_columns) {
    const int columns = std::min(most_columns, share.block.columns - j);
    for (int k = first_k; k < end_k; k += kDepth) {
      const int depth = std::min(kDepth, end_k - k);
      const Right b = pack_block(op, share.group, {k, depth, share.block.left + j, columns},
                                 Right::packed(buffers.packed, depth), buffers);
      const auto write = [&](const Output& out) { return k == first_k ? out.write : Write::accumulate; };
      if (share.column_sums) add_column_sums(b, depth, {share.column_sums.slice(j, columns), write(share.column_sums)});
      const Right rounded_b = in_precision(op.precision, b, depth, columns);
      Upcoming upcoming;
      for (const Windows* operand : {&op.a, &op.b})
        upcoming.add(newly_read(*operand, share.group, k + depth, std::min(depth, end_k - k - depth)));
      for (int i = 0; i < share.block.rows; i += most_rows) {
        const auto rows_from = [&](int top) {
          return share.c.row_range(top, std::min(most_rows, share.block.rows - top)).slice(j, columns);
        };
        const View c = rows_from(i);
        if (one_pass) upcoming.clear(), upcoming.add(rows_from(i + c.rows));
        multiply_block_transposed(op.a, share.group, {k, depth, share.block.top + i, c.rows}, rounded_b,
                                  Start::of({c, write(share.c)}), c, buffers.windows, upcoming);
      }
    }
  }
  if (const View bias = bias_of(op, share.group, share.block.left, share.c))
    put_rows(bias, {share.c, Write::accumulate});
  if (op.activation != Activation::none) apply(op.activation, share.c);
}

/// Likewise for a C of few columns, as (Bᵀ A)ᵀ, so that the lanes run along A's columns.
void multiply_share_narrow(const Matmul& op, const Share& share, int first_k, int end_k, Scratch& scratch) {
  const int m = share.c.rows, n = share.c.columns, most = std::clamp(4096 / m, 8, 64);
  const auto [a_data, transposed_data] = scratch.take(most * padded(m), n * padded(m));
  Output transposed{padded_view(transposed_data, n, m)};
  for (int k = first_k; k < end_k; k += most, transposed.write = Write::accumulate) {
    const int depth = std::min(most, end_k - k);
    const View a = (m % kLanes == 0 ? view_block : copy_block)(op.a, share.group, {k, depth, 0, m}, a_data);
    const View b = view_block(op.b, share.group, {k, depth, 0, n}, nullptr);
    multiply({b.data, depth, 1, b.stride}, {a.data, a.stride}, Start::of(transposed), transposed);
    if (share.column_sums) add_column_sums({b.data, b.stride}, depth, {share.column_sums, transposed.write});
  }
  for_each_transposed([&](int j) { return &transposed.at(j, 0); }, n, m,
                      [&](int i, int j, Vector values) { store(values, &share.c.at(i, j), n - j); });
}

/// A weight's gradient is a small C from a long sum. The depth is cut into parts that depend on the shape alone.
void multiply_in_parts(Workers& workers, const Matmul& op, int parts, int threads) {
  const int m = op.c.rows, n = op.c.columns;
  const int64_t part_size = round_up(int64_t{m + 1} * n, 16);  // The last row is for the column sums.
  float* partials = workers.shared().take(op.groups * parts * part_size)[0];
  const bool narrow = op.b.plain() && n < std::min(m, kLanes - 2);
  const auto partial = [&](int group, int part) {
    return View{partials + (group * parts + part) * part_size, m + 1, n, n};
  };
  workers.for_each(parts * op.groups, threads, [&](int task, Scratch& scratch) {
    const int group = task % op.groups, part = task / op.groups;
    const View sums = partial(group, part);
    const auto first_k = [&](int64_t index) { return static_cast<int>(op.depth() * index / parts); };
    const Share share{group, {0, m, 0, n}, {sums.row_range(0, m)}, {op.column_sums ? sums.row_range(m, 1) : View{}}};
    narrow ? multiply_share_narrow(op, share, first_k(part), first_k(part + 1), scratch)
           : multiply_share_transposed(op, share, first_k(part), first_k(part + 1), Buffers(scratch));
  });
  workers.for_each(op.groups, workers.threads_for(op.groups * parts * part_size / 2), [&](int group, Scratch&) {
    add_up(partial(group, 0), parts, part_size, group_of(op, group));
    if (!op.column_sums) return;
    add_up(partial(group, 0).row_range(m, 1), parts, part_size,
           {op.column_sums.row_range(group, 1), op.column_sums.write});
  });
}

void multiply_transposed(Workers& workers, const Matmul& op) {
  const int m = op.c.rows, n = op.c.columns, parts = std::min(16, op.depth() / std::max({kBlockDepth, m, n})) & ~1;
  if (parts > 1 && op.bias == nullptr && op.activation == Activation::none)
    return multiply_in_parts(workers, op, parts, threads_for(workers, op));
  // The threads divide C's longer side. But a C that is larger than its operands goes by rows, as the update will.
  for_each_share(workers, op, /*by_rows=*/m >= n || m >= 2 * op.depth(), kLanes,
                 [&](const Share& share, Scratch& scratch) {
                   multiply_share_transposed(op, share, 0, op.depth(), Buffers(scratch));
                 });
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
