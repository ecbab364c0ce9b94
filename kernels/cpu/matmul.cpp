#include "kernels/matmul.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/matmul.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

// A block of B is packed into L2, and blocks of A pass by it.
constexpr int kBlockRows = 64;
constexpr int kBlockDepth = 256;
constexpr int kBlockColumns = 8 * kPanelWidth;

/// A rectangle of a matrix.
struct Block {
  int top;
  int rows;
  int left;
  int columns;
};

/// Writes out a block of the matrix of windows, zeros included.
View copy_block(const Windows& windows, int group, const Block& block, float* buffer) {
  const View out{buffer, block.rows, block.columns, padded(block.columns)};
  const bool taps_adjoin = windows.dilation == 1 && windows.spacing == 1 && windows.row_stride == windows.channels;
  const int first_tap = block.left / windows.channels;
  const int first_channel = block.left % windows.channels;
  int sequence = block.top / windows.out_steps;
  int step = block.top % windows.out_steps;
  for (int i = 0; i < block.rows; ++i) {
    const float* whole = taps_adjoin ? windows.find(group, sequence, step, 0) : nullptr;
    if (whole != nullptr && windows.find(group, sequence, step, windows.taps - 1) != nullptr) {
      copy(whole + block.left, block.columns, &out.at(i, 0));
    } else {
      for (int j = 0, tap = first_tap, channel = first_channel; j < block.columns; ++tap, channel = 0) {
        const int count = std::min(windows.channels - channel, block.columns - j);
        const float* source = windows.find(group, sequence, step, tap);
        source != nullptr ? copy(source + channel, count, &out.at(i, j)) : fill(0, count, &out.at(i, j));
        j += count;
      }
    }
    if (++step == windows.out_steps) step = 0, ++sequence;
  }
  return out;
}

/// A block of the matrix of windows: in place if it can be, otherwise copied to `buffer`.
View view_block(const Windows& windows, int group, const Block& block, float* buffer) {
  if (!windows.plain()) return copy_block(windows, group, block, buffer);
  const float* corner = windows.find(group, 0, 0, 0) + block.top * windows.row_stride + block.left;
  return {const_cast<float*>(corner), block.rows, block.columns, windows.row_stride};
}

/// One thread's share of one group's product: a block of C, over a range of the depth.
struct Share {
  int group;
  Block block;
  int first_k;
  int end_k;
  Output c;            ///< Where the block goes.
  Output column_sums;  ///< Likewise; optional.
};

void add_column_sums(const Right& b, int depth, const Output& sums) {
  for_each_vector(sums.columns, [&](int j, int count) {
    const float* column = b.at(0, j);
    Vector sum = splat(0);
    for (int k = 0; k < depth; ++k) sum = sum + load(column + k * b.row_stride);
    put(sum, sums.write, sums.data + j, count);
  });
}

void apply(Activation activation, const float* bias, const View& c) {
  for (int i = 0; i < c.rows; ++i) {
    for_each_vector(c.columns, [&](int j, int count) {
      const Vector sum = load(&c.at(i, j), count) + (bias != nullptr ? load(bias + j, count) : splat(0));
      store(activate(activation, sum), &c.at(i, j), count);
    });
  }
}

void multiply_share(const Matmul& op, const Share& share, Scratch& scratch) {
  constexpr int kSide = std::max(kBlockDepth, kBlockColumns);
  const auto [packed, buffer] = scratch.take(Right::packed_size(kBlockDepth, kBlockColumns), kSide * padded(kSide));
  for (int j = 0; j < share.block.columns; j += kBlockColumns) {
    const int columns = std::min(kBlockColumns, share.block.columns - j);
    const int left = share.block.left + j;
    for (int k = share.first_k; k < share.end_k; k += kBlockDepth) {
      const int depth = std::min(kBlockDepth, share.end_k - k);
      const Right b = Right::packed(packed, depth);
      if (op.transpose == Transpose::b) {
        const View source = view_block(op.b, share.group, {left, columns, k, depth}, buffer);
        pack_transposed([&](int row) { return &source.at(row, 0); }, columns, depth, b);
      } else {
        pack(view_block(op.b, share.group, {k, depth, left, columns}, buffer), b);
      }
      const bool first = k == share.first_k;
      if (share.column_sums) {
        add_column_sums(b, depth,
                        {share.column_sums.slice(j, columns), first ? share.column_sums.write : Write::accumulate});
      }
      for (int i = 0; i < share.block.rows; i += kBlockRows) {
        const View c = share.c.row_range(i, std::min(kBlockRows, share.block.rows - i)).slice(j, columns);
        const Start start = first && share.c.write == Write::overwrite ? Start{} : Start{c.data, c.stride};
        if (op.transpose == Transpose::a) {
          // Copied even when plain: the tile walks down a column, and rows a power of two apart would evict each other.
          const View a = copy_block(op.a, share.group, {k, depth, share.block.top + i, c.rows}, buffer);
          multiply({a.data, 1, a.stride}, b, depth, start, c);
        } else {
          const View a = view_block(op.a, share.group, {share.block.top + i, c.rows, k, depth}, buffer);
          multiply({a.data, a.stride}, b, depth, start, c);
        }
        if (k + depth == share.end_k && (op.bias != nullptr || op.activation != Activation::none)) {
          apply(op.activation, op.bias != nullptr ? op.bias + share.group * op.c.columns + left : nullptr, c);
        }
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
    multiply_share(op,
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

void matmul(Workers& workers, const Matmul& op) {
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
    multiply_share(op, share, scratch);
  });
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wattsplit::cpu {
WATTSPLIT_DISPATCH(Matmul, matmul)
}  // namespace wattsplit::cpu
#endif
