// The operands of this back end's one matrix product (product.cpp), and the packing that prepares them.

#if defined(WATTSPLIT_CPU_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WATTSPLIT_CPU_PRODUCT_INL_H
#undef WATTSPLIT_CPU_PRODUCT_INL_H
#else
#define WATTSPLIT_CPU_PRODUCT_INL_H
#endif

#include "kernels/cpu/bfloat16-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

// The usual tile of sums is 8 rows by 3 vectors in AVX-512's and NEON's 32 registers, and 4 by 3 in AVX2's 16.
constexpr int kTileRows = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 4 : 8;
constexpr int kTileVectors = 3;
constexpr int kPanelWidth = kTileVectors * kLanes;

/// A row length for a private buffer: an odd number of cache lines, so that a column spreads over the cache's sets.
constexpr int padded(int columns) { return (ceil_div(columns, 16) | 1) * 16; }
inline View padded_view(float* data, int rows, int columns) { return {data, rows, columns, padded(columns)}; }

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
  int64_t tap_gap = 0;    ///< Added between the last row for one tap of A and the first for the next.
  int lead = 0;           ///< If it is packed but in no near cache: how many rows ahead a tile asks for it.
  bool in_pairs = false;  ///< Each row holds two, in bfloat16. A product then rounds its left operand likewise.
  int skipped = 0;        ///< 1 if the first of the first pair is not part of this operand.

  /// Each panel contiguous, which is how the caches stream it best.
  static Right packed(float* data, int depth) { return {data, kPanelWidth, int64_t{depth} * kPanelWidth}; }
  static int64_t packed_size(int depth, int columns) { return int64_t{depth} * round_up(columns, kPanelWidth); }

  float* at(int row, int column) const {
    return data + column / kPanelWidth * panel_stride + row * row_stride + column % kPanelWidth;
  }
  /// `column` must begin a panel.
  Right from(int row, int column) const {
    if (!in_pairs) return {at(row, column), row_stride, panel_stride, tap_gap, lead};
    return {at((skipped + row) / 2, column), row_stride, panel_stride, tap_gap, lead, true, (skipped + row) % 2};
  }
  /// What in_precision() makes of it.
  Right as(Precision precision) const { return {data, row_stride, panel_stride, tap_gap, lead, uses_pairs(precision)}; }
};

/// What a product's sums start from: a row for each row of C (C itself, to accumulate), one row for all (stride 0, a
/// bias), or zero (null).
struct Start {
  const float* data = nullptr;
  int64_t stride = 0;

  static Start of(const Output& c) { return c.write == Write::accumulate ? Start{c.data, c.stride} : Start{}; }
  Start from(int row, int column) const { return {data != nullptr ? data + row * stride + column : nullptr, stride}; }
};

/// Memory that the caller will need after a product. The product fetches it a cache line at a time between its
/// multiply-adds. The processor's own prefetcher cannot do that, since it only follows loads that have already begun.
class Upcoming {
 public:
  /// The addresses still to fetch. That at `end` is our own, and harmless to fetch again and again.
  struct Lines {
    uintptr_t* next;
    uintptr_t* end;

    HWY_INLINE void fetch_next() {
      __builtin_prefetch(reinterpret_cast<const void*>(*next), 0, 2);  // NOLINT(performance-no-int-to-ptr)
      next += next < end ? 1 : 0;
    }
  } lines{};

  Upcoming() { clear(); }
  Upcoming(const Upcoming&) = delete;
  Upcoming& operator=(const Upcoming&) = delete;

  bool empty() const { return lines.next == lines.end; }
  void clear() { end_at(lines.next = addresses_); }

  /// What is past the room is left out.
  void add(const View view) {
    if (view.size() <= 0) return;
    constexpr hn::ScalableTag<uintptr_t> kAddresses;
    const auto offsets = hn::ShiftLeft<6>(hn::Iota(kAddresses, 0));  // Of kLine bytes each.
    const int rows = view.contiguous() ? 1 : view.rows;
    const uintptr_t bytes = (view.contiguous() ? view.size() : view.columns) * sizeof(float);
    uintptr_t* to = lines.end;
    for (int i = 0; i < rows; ++i) {
      const auto first = reinterpret_cast<uintptr_t>(&view.at(i, 0));
      const auto count = std::min<uintptr_t>(ceil_div(first % kLine + bytes, kLine), addresses_ + kRoom - to);
      for (uintptr_t n = 0; n < count; n += hn::MaxLanes(kAddresses))
        hn::StoreU(hn::Set(kAddresses, first + kLine * n) + offsets, kAddresses, to + n);
      to += count;
    }
    end_at(to);
  }

 private:
  static constexpr int kLine = 64, kRoom = 6144;

  void end_at(uintptr_t* place) {
    lines.end = place;
    *place = reinterpret_cast<uintptr_t>(this);
  }

  uintptr_t addresses_[kRoom + kLanes];
};

/// C = start + A · B. Each element is summed in order of depth, whatever the shape of C and however it is cut up.
void multiply(const Left& a, const Right& b, const Start& start, const View& c, Upcoming* upcoming = nullptr);

/// Copies `source` into B, each vector as adjust(vector, its first column).
template <class Adjust>
void pack(const View source, const Right b, const Adjust& adjust) {
  for (int k = 0; k < source.rows; ++k) {
    const float* from = &source.at(k, 0);
    float* to = b.at(k, 0);
    int column = 0;
    const auto copy_vector = [&](int j, int count) {
      store(adjust(load(from + column + j, count), column + j), to + j);
    };
    for (; column + kPanelWidth <= source.columns; column += kPanelWidth, to += b.panel_stride)
      for_each_vector(kPanelWidth, copy_vector);
    for_each_vector(source.columns - column, copy_vector);
  }
}

inline void pack(const View& source, const Right& b) {
  pack(source, b, [](Vector values, int /*column*/) { return values; });
}

/// B as a product of this precision wants it. For bfloat16 its rows are rounded and paired, in place.
inline Right in_precision(Precision precision, const Right b, int depth, int columns) {
  for (int left = 0; uses_pairs(precision) && left < columns; left += kPanelWidth) {
    float* panel = b.at(0, left);
    const int width = std::min(kPanelWidth, columns - left);
    for (int k = 0; k < depth; k += 2) {
      const float* first = panel + k * b.row_stride;
      for (int j = 0; j < width; j += kLanes)
        store(pair_of(load(first + j), k + 1 < depth ? load(first + b.row_stride + j) : splat(0)),
              panel + k / 2 * b.row_stride + j);
    }
  }
  return b.as(precision);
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

/// Transposes a matrix of `rows` × `columns`, whose j-th row is source_row(j). Calls use(k, j, vector) with column k's
/// values from row j on. Lanes past the last row repeat it.
template <class SourceRow, class Use>
HWY_INLINE HWY_FLATTEN void for_each_transposed(const SourceRow& source_row, int rows, int columns, const Use& use) {
  for (int j = 0; j < rows; j += kLanes) {
    const float* sources[kLanes];
    for (int i = 0; i < kLanes; ++i) sources[i] = source_row(std::min(j + i, rows - 1));
    for_each_vector(columns, [&](int k, int count) {
      Vector square[kLanes];
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i) square[i] = in_a_register(load(sources[i] + k, count));
      transpose(square);
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i) {
        if (i < count) use(k + i, j, square[i]);
      }
    });
  }
}

/// Fills B's first `columns` columns from rows of `depth` floats each; source_row(j) finds the j-th.
template <class SourceRow>
void pack_transposed(const SourceRow& source_row, int columns, int depth, const Right b) {
  for_each_transposed(source_row, columns, depth, [b](int k, int j, Vector values) { store(values, b.at(k, j)); });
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
