// The one matrix micro-kernel of this back end, and the packing that feeds it.

#if defined(WATTSPLIT_CPU_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WATTSPLIT_CPU_PRODUCT_INL_H
#undef WATTSPLIT_CPU_PRODUCT_INL_H
#else
#define WATTSPLIT_CPU_PRODUCT_INL_H
#endif

#include "kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

// A tile of sums fills the registers: 8 × 3 of AVX-512's and NEON's 32, or 4 × 3 of AVX2's 16. The rest hold one row
// of B and one element of A. Each pass over the tile is then 24 multiply-adds for 11 loads.
constexpr int kTileRows = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 4 : 8;
constexpr int kTileVectors = 3;
constexpr int kPanelWidth = kTileVectors * kLanes;

/// A row length for a private buffer: an odd number of cache lines, so that a column spreads over the cache's sets.
constexpr int padded(int columns) { return (ceil_div(columns, 16) | 1) * 16; }

/// The left operand: element (i, k) is data[i · row_stride + k · depth_stride], so it may be transposed.
struct Left {
  const float* data;
  int64_t row_stride;
  int64_t depth_stride = 1;
};

/// The right operand, as panels of kPanelWidth columns. Its rows must be readable up to a whole number of vectors.
struct Right {
  float* data;
  int64_t row_stride;
  int64_t panel_stride = kPanelWidth;

  /// Each panel contiguous, which is how the caches stream it best.
  static Right packed(float* data, int depth) { return {data, kPanelWidth, int64_t{depth} * kPanelWidth}; }
  static int64_t packed_size(int depth, int columns) { return int64_t{depth} * round_up(columns, kPanelWidth); }

  float* at(int row, int column) const {
    return data + column / kPanelWidth * panel_stride + row * row_stride + column % kPanelWidth;
  }
};

/// What a product's sums start from: a row for each row of C (C itself, to accumulate), one row for all (stride 0, a
/// bias), or zero (null).
struct Start {
  const float* data = nullptr;
  int64_t stride = 0;

  Start from(int row, int column) const { return {data != nullptr ? data + row * stride + column : nullptr, stride}; }
};

/// Memory that the caller will need after a product. Fetching a little before each tile hides its latency behind the
/// arithmetic, which the processor's own prefetcher cannot do, since it only follows loads that have already begun.
struct Upcoming {
  const float* next = nullptr;
  const float* end = nullptr;

  void fetch(int lines) {
    for (; lines > 0 && next < end; --lines, next += 16) {
      __builtin_prefetch(next, 0, 2);
      asm volatile("");  // Or GCC drops the loop, as having no effect.
    }
  }
};

/// A register tile of C, whose last vector has `tail` lanes.
template <int Rows, int Vectors>
HWY_NOINLINE void multiply_tile(const Left& a, const float* b, int64_t b_stride, int depth, const Start& start,
                                float* c, int64_t c_stride, int tail) {
  Vector sums[Rows][Vectors];
  const auto lanes = [tail](int v) { return v == Vectors - 1 ? tail : kLanes; };
#pragma GCC unroll 32
  for (int n = 0; n < Rows * Vectors; ++n) {
    const int i = n / Vectors, v = n % Vectors;
    sums[i][v] = start.data != nullptr ? load(start.data + i * start.stride + v * kLanes, lanes(v)) : splat(0);
  }
  const float* column = a.data;
  for (const float* end = b + depth * b_stride; b != end; b += b_stride, column += a.depth_stride) {
    Vector row[Vectors];
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) row[v] = load(b + v * kLanes);
#pragma GCC unroll 32
    for (int n = 0; n < Rows * Vectors; ++n) {
      const int i = n / Vectors, v = n % Vectors;
      sums[i][v] = hn::MulAdd(splat(column[i * a.row_stride]), row[v], sums[i][v]);
    }
  }
#pragma GCC unroll 32
  for (int n = 0; n < Rows * Vectors; ++n) {
    const int i = n / Vectors, v = n % Vectors;
    store(sums[i][v], c + i * c_stride + v * kLanes, lanes(v));
  }
}

/// One panel of C, in tiles of `Rows` rows and then of ever fewer.
template <int Vectors, int Rows = kTileRows>
HWY_INLINE void multiply_panel(Left a, const float* b, int64_t b_stride, int depth, Start start, View c,
                               Upcoming& upcoming) {
  for (; c.rows >= Rows; c.rows -= Rows) {
    upcoming.fetch(depth * Rows * Vectors / 24);
    multiply_tile<Rows, Vectors>(a, b, b_stride, depth, start, c.data, c.stride, c.columns - (Vectors - 1) * kLanes);
    a.data += Rows * a.row_stride;
    c.data += Rows * c.stride;
    start = start.from(Rows, 0);
  }
  if constexpr (Rows > 1) multiply_panel<Vectors, Rows / 2>(a, b, b_stride, depth, start, c, upcoming);
}

/// C = start + A · B. Each element is summed in order of depth, however the work is cut up.
inline void multiply(const Left& a, const Right& b, int depth, Start start, const View& c, Upcoming upcoming = {}) {
  constexpr int kDepthInL1 = 160;  // This much of a panel stays in L1 while the tiles of A pass it.
  const int block = ceil_div(depth, ceil_div(depth, kDepthInL1));
  for (int k = 0; k < depth; k += block, start = {c.data, c.stride}) {
    const Left left{a.data + k * a.depth_stride, a.row_stride, a.depth_stride};
    for (int j = 0; j < c.columns; j += kPanelWidth) {
      const View panel = c.slice(j, std::min(kPanelWidth, c.columns - j));
      const int vectors = ceil_div(panel.columns, kLanes);
      const auto kernel = vectors == 3 ? multiply_panel<3> : vectors == 2 ? multiply_panel<2> : multiply_panel<1>;
      kernel(left, b.at(k, j), b.row_stride, std::min(block, depth - k), start.from(0, j), panel, upcoming);
    }
  }
}

/// Copies `source` into B, from row `top` on.
inline void pack(const View& source, const Right& b, int top = 0) {
  for (int k = 0; k < source.rows; ++k) {
    for_each_vector(source.columns, [&](int j, int count) { store(load(&source.at(k, j), count), b.at(top + k, j)); });
  }
}

/// Transposes a square of vectors. Dealing the lanes out into even and odd ones rotates the bits of each element's
/// (row, lane) index by one; after log₂ kLanes deals, row and lane have changed places.
HWY_INLINE void transpose([[maybe_unused]] Vector (&square)[kLanes]) {
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
  for (int deal = 1; deal < kLanes; deal *= 2) {
    Vector dealt[kLanes];
#pragma GCC unroll 8
    for (int i = 0; i < kLanes / 2; ++i) {
      dealt[i] = hn::ConcatEven(kFloats, square[2 * i + 1], square[2 * i]);
      dealt[kLanes / 2 + i] = hn::ConcatOdd(kFloats, square[2 * i + 1], square[2 * i]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) square[i] = dealt[i];
  }
#endif
}

/// Fills B's first `columns` columns from rows of `depth` floats each; source_row(j) finds the j-th.
template <class SourceRow>
void pack_transposed(const SourceRow& source_row, int columns, int depth, const Right& b) {
  for (int j = 0; j < columns; j += kLanes) {
    const float* rows[kLanes];  // Columns past the last repeat it; their sums are never stored.
    for (int i = 0; i < kLanes; ++i) rows[i] = source_row(std::min(j + i, columns - 1));
    for_each_vector(depth, [&](int k, int count) {
      Vector square[kLanes];
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i) square[i] = load(rows[i] + k, count);
      transpose(square);
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i) {
        if (i < count) store(square[i], b.at(k, j) + i * b.row_stride);
      }
    });
  }
}

/// out = the sum of `parts` matrices, `part_stride` apart, in order: so the bits do not depend on who made which.
inline void add_up(const View& first, int parts, int64_t part_stride, const Output& out) {
  for (int i = 0; i < out.rows; ++i) {
    for_each_vector(out.columns, [&](int j, int count) {
      Vector sum = load(&first.at(i, j), count);
      for (int part = 1; part < parts; ++part) sum = sum + load(&first.at(i, j) + part * part_stride, count);
      put(sum, out.write, &out.at(i, j), count);
    });
  }
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
