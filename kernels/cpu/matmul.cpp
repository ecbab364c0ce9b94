#include "kernels/cpu/compiled.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/matmul.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/batch_norm-inl.h"
#include "kernels/cpu/narrow-inl.h"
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

/// The part of B that a block of op(B) comes from.
View source_of(const Matmul& op, int group, const Block& block, float* buffer) {
  const Block flipped{block.left, block.columns, block.top, block.rows};
  return view_block(op.b, group, op.transpose == Transpose::b ? flipped : block, buffer);
}

/// Packs a block of op(B) into `b`.
Right pack_block(const Matmul& op, int group, const Block& block, const Right& b, const Buffers& buffers) {
  const View source = source_of(op, group, block, buffers.windows);
  if (op.transpose == Transpose::b) {
    pack_transposed([&](int row) { return &source.at(row, 0); }, block.columns, block.rows, b);
  } else {
    pack(source, b);
  }
  return b;
}

Right kept_b(const Matmul& op, float* kept, int group) {
  return Right::packed(kept + group * Right::packed_size(op.depth(), op.c.columns), op.depth());
}

/// All of op(B), packed; null unless it is worth keeping.
float* keep_b(Workers& workers, const CompiledMatmul& compiled) {
  const Matmul& op = compiled.product;
  if (op.c.columns < kLanes) return nullptr;
  return compiled.packed_b.get(op.groups * Right::packed_size(op.depth(), op.c.columns), [&](float* packed) {
    workers.for_each(op.groups, 1, [&](int group, Scratch& scratch) {
      for (int j = 0; j < op.c.columns; j += kBlockColumns) {
        for (int k = 0; k < op.depth(); k += kBlockDepth) {
          const Block block{k, std::min(kBlockDepth, op.depth() - k), j, std::min(kBlockColumns, op.c.columns - j)};
          pack_block(op, group, block, kept_b(op, packed, group).from(k, j), Buffers(scratch));
        }
      }
    });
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
                   const Buffers& buffers, const View& next_of_b = {}) {
  const bool first = of_b.top == 0, last = of_b.top + of_b.rows == op.depth();
  const bool accumulate = share.c.write == Write::accumulate;
  for (int i = 0; i < share.block.rows; i += kBlockRows) {
    const int top = share.block.top + i, rows = std::min(kBlockRows, share.block.rows - i);
    const View c = share.c.row_range(i, rows).slice(of_b.left - share.block.left, of_b.columns);
    const View bias = bias_of(op, share.group, of_b.left, c);
    Upcoming upcoming;
    const int next = std::min(kBlockRows, share.block.rows - i - rows);
    upcoming.add(next > 0 ? c.row_range(rows, next) : next_of_b);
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
  // With large weights and few rows, memory sets the pace, and is fastest read in order.
  if (kept && share.block.rows <= kBlockRows && op.a.plain() && int64_t{op.depth()} * op.c.columns > 100'000) {
    Right b = kept_b(op, kept, share.group);
    b.distant = true;
    for (int j = share.block.left; j < end; j += kPanelWidth) {
      for (int k = 0; k < op.depth(); k += 4 * kBlockDepth) {
        const Block block{k, std::min(4 * kBlockDepth, op.depth() - k), j, std::min(kPanelWidth, end - j)};
        multiply_rows(op, norm, share, block, b.from(k, j), buffers);
      }
    }
    return;
  }
  // For a few rows of A, packing B would cost more than using it. It is read in place, a few whole rows at a time.
  const bool few_rows = !kept && op.transpose == Transpose::none && op.b.plain() && share.block.rows <= 2 * kTileRows;
  // For some more, a block of B is small and lies together in memory, and is fetched while the one before is used.
  const bool streamed = !kept && op.b.plain() && op.a.plain() && share.block.rows <= kBlockRows;
  const bool by_panel = streamed && op.transpose == Transpose::b;
  const auto block_at = [&](int k, int j) -> Block {
    const auto of_size = [&](int depth, int columns) {
      return Block{k, std::min(depth, op.depth() - k), j, std::min(columns, end - j)};
    };
    if (few_rows && end - j >= kPanelWidth) return of_size(kBlockDepth / 8, (end - j) / kLanes * kLanes);
    if (by_panel) return of_size(kBlockDepth * kBlockColumns / kPanelWidth, kPanelWidth);
    return of_size(streamed ? kBlockDepth / 2 : kBlockDepth, kBlockColumns);
  };
  for (Block block = block_at(0, share.block.left), next{}; block.columns > 0; block = next) {
    const int k = block.top, j = block.left;
    next = k + block.rows < op.depth() ? block_at(k + block.rows, j) : block_at(0, j + block.columns);
    const bool in_place = few_rows && end - j >= kPanelWidth;
    const Right b = kept       ? kept_b(op, kept, share.group).from(k, j)
                    : in_place ? Right{source_of(op, share.group, block, nullptr).data, op.b.row_stride}
                               : pack_block(op, share.group, block, Right::packed(buffers.packed, block.rows), buffers);
    const View ahead = streamed ? source_of(op, share.group, next, nullptr) : View{};
    multiply_rows(op, norm, share, block, b, buffers, ahead.contiguous() || !by_panel ? ahead : View{});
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
      Upcoming upcoming;
      for (const Windows* operand : {&op.a, &op.b})
        upcoming.add(newly_read(*operand, share.group, k + depth, std::min(depth, end_k - k - depth)));
      for (int i = 0; i < share.block.rows; i += most_rows) {
        const auto rows_from = [&](int top) {
          return share.c.row_range(top, std::min(most_rows, share.block.rows - top)).slice(j, columns);
        };
        const View c = rows_from(i);
        if (one_pass) upcoming.clear(), upcoming.add(rows_from(i + c.rows));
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

/// A dense layer in training, with far more weights than results. The gradients and the update give each thread a band
/// of B's rows. If this product divided the columns, half of the weights would move between cores at each step; so it
/// takes those bands too, and only their sums move.
void multiply_in_bands(Workers& workers, const Matmul& op, int bands, int threads) {
  const int m = op.c.rows, n = op.c.columns;
  const int64_t band_size = int64_t{m} * padded(n);
  float* partials = workers.shared().take(bands * band_size)[0];
  const int across = ceil_div(threads, bands), piece = round_up(ceil_div(n, across), kLanes);
  workers.for_each(bands * across, threads, [&](int task, Scratch& scratch) {
    const int band = task / across, left = std::min(n, task % across * piece), columns = std::min(piece, n - left);
    const auto first_k = [&](int64_t index) { return static_cast<int>(op.depth() * index / bands); };
    const int k = first_k(band), depth = first_k(band + 1) - k;
    const Matmul part{.a = Windows::of(view_block(op.a, 0, {0, m, k, depth}, nullptr)),
                      .b = Windows::of(view_block(op.b, 0, {k, depth, 0, n}, nullptr)),
                      .c = {{partials + band * band_size, m, n, padded(n)}},
                      .bias = band == 0 ? op.bias : nullptr};
    multiply_share(part, nullptr, nullptr, {0, {0, m, left, columns}, {part.c.slice(left, columns)}}, Buffers(scratch));
  });
  workers.for_each(m, workers.threads_for(bands * band_size / 2), [&](int i, Scratch&) {
    add_up({partials + int64_t{i} * padded(n), 1, n}, bands, band_size, {op.c.row_range(i, 1), op.c.write});
    if (op.activation != Activation::none) apply(op.activation, op.c.row_range(i, 1));
  });
}

void multiply_narrow(Workers& workers, const Matmul& op, const Normaliser* norm) {
  const NarrowProduct product(op);
  const int threads = workers.threads_for(static_cast<int64_t>(op.groups * product.cycles()));
  workers.for_each(threads * op.groups, threads, [&](int task, Scratch& scratch) {
    product.multiply_share(
        task % op.groups, task / op.groups, threads, scratch,
        [&](const View& values) {
          if (op.activation != Activation::none) apply(op.activation, values);
        },
        [&](int top, int rows) {
          if (norm != nullptr) normalise(*norm, top, rows, 0, op.c.columns);
        });
  });
}

void matmul(Workers& workers, const CompiledMatmul& compiled) {
  const Matmul& op = compiled.product;
  const int m = op.c.rows, n = op.c.columns;
  // Fetching a vector of B takes about as long as using it for four rows.
  const int64_t arithmetic = int64_t{m + 4} * op.depth() * ceil_div(n, kLanes) / 2;
  // Large weights or gradients are shared out even for little arithmetic, to stay with the cores that update them.
  const int64_t moving = op.fixed_b ? 0 : int64_t{std::max(m, op.depth())} * n / 2;
  const int threads = workers.threads_for(op.groups * std::max(arithmetic, moving));
  if (op.transpose == Transpose::a && op.bias == nullptr && op.activation == Activation::none) {
    const int parts = std::min(16, op.depth() / std::max({kBlockDepth, m, n})) & ~1;
    if (parts > 1) return multiply_in_parts(workers, op, parts, threads);
  }
  if (op.training && op.transpose == Transpose::none && op.a.plain() && op.b.plain() && op.groups == 1 &&
      !compiled.norm) {
    const int bands = std::min(8, op.depth() / std::max(8 * m, kBlockRows)) & ~1;
    if (bands > 1 && n >= kPanelWidth) return multiply_in_bands(workers, op, bands, threads);
  }
  std::optional<Normaliser> norm;
  if (compiled.norm) {
    for (int j = 0; j < n; ++j) compiled.norm->settle(j, 0, 0);
    norm.emplace(*compiled.norm, workers.shared());
  }
  if (NarrowProduct::pays(op)) return multiply_narrow(workers, op, norm ? &*norm : nullptr);
  float* kept = keep_b(workers, compiled);
  // The threads divide C's longer side, since each reads all of the other operand. But a weight's gradient that is
  // larger than its operands goes by rows, as the update will.
  const bool by_rows = m >= n || (op.transpose == Transpose::a && m >= 2 * op.depth());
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
