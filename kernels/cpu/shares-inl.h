// How a product is divided among threads and cut into blocks, whichever operand is transposed.

#if defined(WATTSPLIT_CPU_SHARES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WATTSPLIT_CPU_SHARES_INL_H
#undef WATTSPLIT_CPU_SHARES_INL_H
#else
#define WATTSPLIT_CPU_SHARES_INL_H
#endif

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
inline View source_of(const Matmul& op, int group, const Block& block, float* buffer) {
  const Block flipped{block.left, block.columns, block.top, block.rows};
  return view_block(op.b, group, op.transpose == Transpose::b ? flipped : block, buffer);
}

/// Packs a block of op(B) into `b`.
inline Right pack_block(const Matmul& op, int group, const Block& block, const Right& b, const Buffers& buffers) {
  const View source = source_of(op, group, block, buffers.windows);
  if (op.transpose == Transpose::b) {
    pack_transposed([&](int row) { return &source.at(row, 0); }, block.columns, block.rows, b);
  } else {
    pack(source, b);
  }
  return b;
}

inline void apply(Activation activation, const View c) {
  const int rows = c.contiguous() ? 1 : c.rows, columns = static_cast<int>(c.size() / rows);
  for (int i = 0; i < rows; ++i) {
    float* row = &c.at(i, 0);
    for_each_vector(columns,
                    [&](int j, int count) { store(activate(activation, load(row + j, count)), row + j, count); });
  }
}

inline View bias_of(const Matmul& op, int group, int left, const View& c) {
  if (op.bias == nullptr) return {};
  return {const_cast<float*>(op.bias) + group * op.c.columns + left, c.rows, c.columns, 0};
}

inline Output group_of(const Matmul& op, int group) {
  Output c = op.c;
  c.data += group * op.c_group_stride;
  return c;
}

inline int threads_for(const Workers& workers, const Matmul& op) {
  const int m = op.c.rows, n = op.c.columns;
  // Fetching a vector of B takes about as long as using it for four rows.
  const int64_t arithmetic = int64_t{m + 4} * op.depth() * ceil_div(n, kLanes) / 2;
  // Large weights or gradients are shared out even for little arithmetic, to stay with the cores that update them.
  const int64_t moving = op.fixed_b ? 0 : int64_t{std::max(m, op.depth())} * n / 2;
  return workers.threads_for(op.groups * std::max(arithmetic, moving));
}

/// Calls body(share, scratch) for each thread's share of each group: some of C's rows, or else of its columns, in
/// multiples of `column_unit`.
template <class Body>
void for_each_share(Workers& workers, const Matmul& op, bool by_rows, int column_unit, const Body& body) {
  const int m = op.c.rows, n = op.c.columns, threads = threads_for(workers, op);
  const int piece = by_rows ? round_up(ceil_div(m, threads), kTileRows) : round_up(ceil_div(n, threads), column_unit);
  workers.for_each(ceil_div(by_rows ? m : n, piece) * op.groups, threads, [&](int task, Scratch& scratch) {
    const int group = task % op.groups, first = task / op.groups * piece;
    const Block block =
        by_rows ? Block{first, std::min(piece, m - first), 0, n} : Block{0, m, first, std::min(piece, n - first)};
    Share share{group, block};
    share.c = {group_of(op, group).row_range(block.top, block.rows).slice(block.left, block.columns), op.c.write};
    if (op.column_sums && block.top == 0) {
      share.column_sums = {op.column_sums.row_range(group, 1).slice(block.left, block.columns), op.column_sums.write};
    }
    body(share, scratch);
  });
}

/// A product with Transpose::a (matmul_transposed.cpp).
void multiply_transposed(Workers& workers, const Matmul& op);

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
