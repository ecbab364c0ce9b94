// The one matrix micro-kernel of this back end. docs/guide/vector-kernels.md explains it.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/product.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

// A tile may have any shape whose sums fit the registers. A product of one row needs a wide one, since a multiply-add
// takes four cycles and two can start in each: with fewer than eight sums, the units wait.
constexpr int kMostSums = kTileRows * kTileVectors;
constexpr int kMostRows = 8;
constexpr int kMostVectors = 4 * kTileVectors;

/// A column of tiles of C, and where their operands begin. Tiles take what they have done off its top.
struct Strip {
  const Left& a;
  const Right& b;
  const float* a_corner;
  const float* b_corner;
  Start start;
  float* c;
  int64_t c_stride;
  int tail;  ///< How many lanes of the last vector are in C.
  Upcoming* upcoming;
  const float* b_ahead = nullptr;  ///< If B has a lead: where fetching has got to,
  int64_t pace = 0;                ///< and how many floats it moves on for each row that a tile uses.
};

/// sums += a column of A times a row of B: Rows × Vectors multiply-adds for Rows + Vectors loads.
template <bool Pairs, int Rows, int Vectors>
HWY_INLINE void add_outer_product(const float* a, int64_t row_stride, const float* b, int64_t panel_stride,
                                  Vector (&sums)[Rows][Vectors]) {
  // The longer side is the outer loop, so that only the shorter one has to be held in registers.
  Vector from_b[Vectors];
#pragma GCC unroll 32
  for (int n = 0; n < Rows * Vectors; ++n) {
    const int i = Rows >= Vectors ? n / Vectors : n % Rows, v = Rows >= Vectors ? n % Vectors : n / Rows;
    if (i == 0) from_b[v] = load(b + v / kTileVectors * panel_stride + v % kTileVectors * kLanes);
    if (i == 0 && Rows > 1) from_b[v] = in_a_register(from_b[v]);
    const Vector from_a = splat(a[i * row_stride]);
    sums[i][v] = Pairs ? add_pair_products(from_a, from_b[v], sums[i][v]) : hn::MulAdd(from_a, from_b[v], sums[i][v]);
  }
}

/// Calls body(sum, its place in a matrix, how many of its lanes are there), unrolled so that each sum is a register.
template <int Rows, int Vectors, class Pointer, class Body>
HWY_INLINE void for_each_sum(Vector (&sums)[Rows][Vectors], Pointer row, int64_t stride, int tail, const Body& body) {
#pragma GCC unroll 8
  for (int i = 0; i < Rows; ++i, row += stride) {
    asm("" : "+r"(row));  // Or GCC works out all the addresses first, and has no registers to keep them in.
#pragma GCC unroll 12
    for (int v = 0; v < Vectors; ++v) body(sums[i][v], row + v * kLanes, v == Vectors - 1 ? tail : kLanes);
  }
}

template <bool Pairs, int Rows, int Vectors>
HWY_FLATTEN void multiply_tile(Strip& strip) {
  const Left& a = strip.a;
  Vector sums[Rows][Vectors];
  if (strip.start.data != nullptr) {
    for_each_sum(sums, strip.start.data, strip.start.stride, strip.tail,
                 [](Vector& sum, const float* from, int count) { sum = load(from, count); });
  } else {
    for_each_sum(sums, strip.c, 0, 0, [](Vector& sum, float* /*place*/, int /*count*/) { sum = splat(0); });
  }

  const auto add_products = [&](const auto& fetch_ahead) {
    const float* b = strip.b_corner;
    for (int tap = 0; tap < a.taps; ++tap, b += strip.b.tap_gap) {
      const float* column = strip.a_corner + tap * a.tap_stride;
      for (const float* end = b + a.depth * strip.b.row_stride; b != end; b += strip.b.row_stride) {
        add_outer_product<Pairs>(column, a.row_stride, b, strip.b.panel_stride, sums);
        column += a.depth_stride;
        fetch_ahead();
      }
    }
  };
  constexpr bool kHasLoadsToSpare = Rows > 2 && Vectors > 1;
  if (!Pairs && Vectors == kTileVectors && strip.b.lead > 0) {
    const float* ahead = strip.b_ahead;
    add_products([&] {
      for (int j = 0; j < kPanelWidth; j += 16) __builtin_prefetch(ahead + j);
      ahead += strip.pace;
    });
    strip.b_ahead = ahead;
  } else if (kHasLoadsToSpare && strip.upcoming != nullptr && !strip.upcoming->empty()) {
    Upcoming::Lines lines = strip.upcoming->lines;
    add_products([&] { lines.fetch_next(); });
    strip.upcoming->lines.next = lines.next;
  } else {
    add_products([] {});
  }

  for_each_sum(sums, strip.c, strip.c_stride, strip.tail,
               [](Vector& sum, float* to, int count) { store(sum, to, count); });
  strip.a_corner += Rows * a.row_stride;
  strip.c += Rows * strip.c_stride;
  strip.start = strip.start.from(Rows, 0);
}

using Tile = void (*)(Strip&);

template <bool Pairs, int Rows, int Vectors>
constexpr Tile tile_if_it_fits() {
  if constexpr (Rows * Vectors <= kMostSums) return multiply_tile<Pairs, Rows, Vectors>;
  return nullptr;
}

/// The tile of each shape, at (rows - 1) · kMostVectors + vectors - 1.
template <bool Pairs>
constexpr auto kTiles = []<int... N>(std::integer_sequence<int, N...>) {
  return std::array{tile_if_it_fits<Pairs, N / kMostVectors + 1, N % kMostVectors + 1>()...};
}(std::make_integer_sequence<int, kMostRows * kMostVectors>());

template <bool Pairs>
HWY_INLINE void multiply_in_tiles(const Left& a, const Right& b, const Start& start, const View& c,
                                  Upcoming* upcoming) {
  const auto strip_at = [&](int j, int columns) -> Strip {
    return {a, b, a.data, b.at(0, j), start.from(0, j), c.data + j, c.stride, (columns - 1) % kLanes + 1, upcoming};
  };
  // One turn of a small LSTM on one sequence is a single tile, and too short to repay the planning below.
  if (c.rows == 1 && c.columns > 0 && c.columns <= kMostVectors * kLanes && b.lead == 0) {
    Strip strip = strip_at(0, c.columns);
    return kTiles<Pairs>[ceil_div(c.columns, kLanes) - 1](strip);
  }
  // A strip is a panel wide, or several for few rows. A lone last vector joins the panel before it.
  const int widest = c.rows > kTileRows / 2 || b.lead > 0 ? 1 : c.rows > kTileRows / 3 ? 2 : 4;
  const int panels = ceil_div(c.columns - (widest == 1 && c.columns > kLanes ? kLanes : 0), kPanelWidth);
  const int strips = ceil_div(panels, widest), width = strips > 0 ? (panels + strips - 1) / strips * kPanelWidth : 0;
  for (int n = 0; n < strips; ++n) {
    const int index = b.row_stride < 0 ? strips - 1 - n : n;  // A B that is read upwards is read leftwards too.
    const int j = index * width, columns = index == strips - 1 ? c.columns - j : width;
    const int vectors = ceil_div(columns, kLanes);
    Strip strip = strip_at(j, columns);
    const int most = std::min(kMostRows, kMostSums / vectors);
    if (b.lead > 0) {
      // Several tiles share the fetching of the rows that follow. One alone keeps a little ahead of itself.
      strip.pace = ceil_div(kPanelWidth, ceil_div(c.rows, most));
      strip.b_ahead = b.at(c.rows <= most ? b.lead : a.taps * a.depth, j);
    }
    for (int left = c.rows, rows = 0; left > 0; left -= rows) {
      rows = left <= most ? left : left < 2 * most ? left / 2 : most;  // The last two share, so that none is thin.
      kTiles<Pairs>[(rows - 1) * kMostVectors + vectors - 1](strip);
    }
  }
}

/// The first `rows` of A in bfloat16 pairs, with zeros for the `skipped` before its depth and for an odd end.
Left paired(const Left& a, int rows, int skipped) {
  thread_local std::vector<float> buffer;
  const int depth = a.taps * a.depth, pairs = ceil_div(skipped + depth, 2);
  const bool transposed = a.depth_stride != 1;
  const int stride = padded(transposed ? rows : pairs + kLanes);
  buffer.resize(std::max<std::size_t>(buffer.size(), int64_t{stride} * (transposed ? pairs : rows) + 16));
  const std::size_t to_cache_line = -reinterpret_cast<uintptr_t>(buffer.data()) % 64 / 4;
  float* const out = buffer.data() + to_cache_line;
  for (int pair = 0; transposed && pair < pairs; ++pair) {
    const int k = 2 * pair - skipped;
    for_each_vector(rows, [&, first = a.data + k * a.depth_stride, apart = a.depth_stride](int i, int count) {
      store(pair_of(k >= 0 ? load(first + i, count) : splat(0),
                    k + 1 < depth ? load(first + apart + i, count) : splat(0)),
            out + pair * stride + i);
    });
  }
  if (transposed) return {out, pairs, 1, stride};
  const Left source = a;
  for (int i = 0; i < rows; ++i) {
    auto* to = reinterpret_cast<std::byte*>(out + int64_t{i} * stride);
    std::memset(to, 0, 2);
    to += 2 * skipped;
    for (int tap = 0; tap < source.taps; ++tap, to += 2 * source.depth) {
      const float* from = source.data + i * source.row_stride + tap * source.tap_stride;
      for_each_vector(source.depth, [&](int k, int count) { store_rounded(load(from + k, count), to + 2 * k); });
    }
    std::memset(to, 0, 2);
  }
  return {out, pairs, stride};
}

void multiply(const Left& a, const Right& b, const Start& start, const View& c, Upcoming* upcoming) {
  if constexpr (kHasPairs) {
    if (b.in_pairs && a.depth > 0 && c.columns > 0)
      return multiply_in_tiles<true>(paired(a, c.rows, b.skipped), b, start, c, upcoming);
  }
  multiply_in_tiles<false>(a, b, start, c, upcoming);
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
