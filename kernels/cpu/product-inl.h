// The operands of this back end's one matrix product (product.cpp), and the packing that prepares them.

#if defined(WATTSPLIT_CPU_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WATTSPLIT_CPU_PRODUCT_INL_H
#undef WATTSPLIT_CPU_PRODUCT_INL_H
#else
#define WATTSPLIT_CPU_PRODUCT_INL_H
#endif

#include "kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

// The usual tile of sums is 8 rows by 3 vectors in AVX-512's and NEON's 32 registers, and 4 by 3 in AVX2's 16.
constexpr int kTileRows = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 4 : 8;
constexpr int kTileVectors = 3;
constexpr int kPanelWidth = kTileVectors * kLanes;

/// A row length for a private buffer: an odd number of cache lines, so that a column spreads over the cache's sets.
constexpr int padded(int columns) { return (ceil_div(columns, 16) | 1) * 16; }

/// The left operand. Its columns are `taps` stretches of `depth` each, and element (i, tap, k) is
/// data[i · row_stride + tap · tap_stride + k · depth_stride]. So it may be transposed, or a convolution's input.
struct Left {
  const float* data;
  int depth;
  int64_t row_stride;
  int64_t depth_stride = 1;
  int taps = 1;
  int64_t tap_stride = 0;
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
  /// `column` must begin a panel.
  Right from(int row, int column) const { return {at(row, column), row_stride, panel_stride}; }
};

/// What a product's sums start from: a row for each row of C (C itself, to accumulate), one row for all (stride 0, a
/// bias), or zero (null).
struct Start {
  const float* data = nullptr;
  int64_t stride = 0;

  Start from(int row, int column) const { return {data != nullptr ? data + row * stride + column : nullptr, stride}; }
};

/// Memory that the caller will need after a product. The product fetches it a cache line at a time between its
/// multiply-adds. The processor's own prefetcher cannot do that, since it only follows loads that have already begun.
class Upcoming {
 public:
  /// Cache lines, `stride` floats apart.
  struct Lines {
    const float* first;
    int64_t stride;
  };

  void add(const View& view) {
    if (count_ == kMost || view.size() <= 0) return;
    const int straddled = view.stride % kLine != 0 ? 1 : 0;
    grids_[count_++] = view.contiguous()
                           ? Grid{{view.data, kLine}, static_cast<int>(ceil_div(view.size(), kLine)), 1, 0}
                           : Grid{{view.data, view.stride}, view.rows, ceil_div(view.columns, kLine) + straddled, 0};
  }

  bool empty() const { return count_ == 0; }

  /// The next `lines` to fetch. They never go past a view's last row, where another thread may be writing.
  Lines take(int lines) {
    Grid& grid = grids_[count_ - 1];
    const Lines taken{grid.column.first + std::min(grid.done, grid.rows - lines) * grid.column.stride,
                      grid.column.stride};
    grid.done += lines;
    if (grid.done >= grid.rows) {
      grid = {{grid.column.first + kLine, grid.column.stride}, grid.rows, grid.columns - 1, 0};
      if (grid.columns == 0) --count_;
    }
    return taken;
  }

 private:
  static constexpr int kLine = 16, kMost = 3;

  /// A view's lines, fetched column by column.
  struct Grid {
    Lines column;
    int rows;
    int columns;
    int done;
  };

  Grid grids_[kMost];
  int count_ = 0;
};

/// C = start + A · B. Each element is summed in order of depth, whatever the shape of C and however it is cut up.
void multiply(const Left& a, const Right& b, const Start& start, const View& c, Upcoming* upcoming = nullptr);

/// Copies `source` into B.
inline void pack(const View source, const Right b) {
  for (int k = 0; k < source.rows; ++k) {
    const float* from = &source.at(k, 0);
    float* to = b.at(k, 0);
    int left = source.columns;
    for (; left >= kPanelWidth; left -= kPanelWidth, from += kPanelWidth, to += b.panel_stride)
      copy(from, kPanelWidth, to);
    for_each_vector(left, [&](int j, int count) { store(load(from + j, count), to + j); });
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
void pack_transposed(const SourceRow& source_row, int columns, int depth, const Right b) {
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
inline void add_up(const View first, int parts, int64_t part_stride, const Output out) {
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
