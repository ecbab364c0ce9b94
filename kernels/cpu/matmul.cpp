// A · B and A · Bᵀ: a layer's output, and its input's gradient.

#include "kernels/cpu/compiled.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/matmul.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/batch_norm-inl.h"
#include "kernels/cpu/narrow-inl.h"
#include "kernels/cpu/shares-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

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
  // Blocks are about even, so that none is thin.
  const int most = round_up(ceil_div(share.block.rows, ceil_div(share.block.rows, kBlockRows)), kTileRows);
  Upcoming upcoming;
  upcoming.add(next_of_b);
  for (int i = 0; i < share.block.rows; i += most) {
    const int top = share.block.top + i, rows = std::min(most, share.block.rows - i);
    const View c = share.c.row_range(i, rows).slice(of_b.left - share.block.left, of_b.columns);
    const View bias = bias_of(op, share.group, of_b.left, c);
    const int next = std::min(most, share.block.rows - i - rows);
    if (!next_of_b) upcoming.clear();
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
  const int64_t weights = int64_t{op.depth()} * op.c.columns;
  // With large weights and few rows, memory sets the pace, and is fastest read in order.
  if (kept && share.block.rows <= 4 * kBlockRows && op.a.plain() && weights > 100'000) {
    Right b = kept_b(op, kept, share.group);
    b.lead = weights > 2'000'000 ? 96 : 24;  // From main memory, or from L3.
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
  const bool streamed = !kept && op.b.plain() && op.a.plain() && share.block.rows <= 4 * kBlockRows;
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
    const Right b =
        kept ? kept_b(op, kept, share.group).from(k, j)
        : in_place
            ? Right{source_of(op, share.group, block, nullptr).data, op.b.row_stride}
            : in_precision(op.precision,
                           pack_block(op, share.group, block, Right::packed(buffers.packed, block.rows), buffers),
                           block.rows, block.columns);
    const View ahead = streamed ? source_of(op, share.group, next, nullptr) : View{};
    multiply_rows(op, norm, share, block, b, buffers, ahead.contiguous() || !by_panel ? ahead : View{});
  }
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
                      .bias = band == 0 ? op.bias : nullptr,
                      .precision = op.precision};
    multiply_share(part, nullptr, nullptr, {0, {0, m, left, columns}, {part.c.slice(left, columns)}}, Buffers(scratch));
  });
  workers.for_each(m, workers.threads_for(bands * band_size / 2), [&](int i, Scratch&) {
    add_up({partials + int64_t{i} * padded(n), 1, n}, bands, band_size, {op.c.row_range(i, 1), op.c.write});
    if (op.activation != Activation::none) apply(op.activation, op.c.row_range(i, 1));
  });
}

std::optional<Normaliser> normaliser_of(Workers& workers, const CompiledMatmul& compiled) {
  if (!compiled.norm) return {};
  const BatchNorm& norm = *compiled.norm;
  const auto work_out = [&](float* memory) {
    for (int j = 0; j < norm.x.columns; ++j) norm.settle(j, 0, 0);
    Normaliser(norm, memory).work_out();
  };
  float* memory = compiled.norm_factors.get(Normaliser::size(norm), work_out);
  if (memory == nullptr) work_out(memory = workers.shared().take(Normaliser::size(norm))[0]);
  return Normaliser(norm, memory);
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
  if (op.transpose == Transpose::a) return multiply_transposed(workers, op);
  const int m = op.c.rows, n = op.c.columns, threads = threads_for(workers, op);
  if (op.training && op.transpose == Transpose::none && op.a.plain() && op.b.plain() && op.groups == 1 &&
      !compiled.norm) {
    const int bands = std::min(8, op.depth() / std::max(8 * m, kBlockRows)) & ~1;
    if (bands > 1 && n >= kPanelWidth) return multiply_in_bands(workers, op, bands, threads);
  }
  const std::optional<Normaliser> norm = normaliser_of(workers, compiled);
  if (NarrowProduct::pays(op)) return multiply_narrow(workers, op, norm ? &*norm : nullptr);
  float* kept = keep_b(workers, compiled);
  // The threads divide C's longer side, since each reads all of the other operand.
  for_each_share(workers, op, /*by_rows=*/m >= n, kept ? kPanelWidth : kLanes,
                 [&](const Share& share, Scratch& scratch) {
                   multiply_share(op, kept, norm ? &*norm : nullptr, share, Buffers(scratch));
                 });
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wattsplit::cpu {
WATTSPLIT_DISPATCH(CompiledMatmul, matmul)
}  // namespace wattsplit::cpu
#endif
