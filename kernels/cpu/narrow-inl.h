// A product with few columns, such as a head or a convolution of a few filters, would leave most lanes empty. It is
// made as Cᵀ = Bᵀ Aᵀ instead, so that the lanes run along time. Each element has the same terms in the same order.

#if defined(WATTSPLIT_CPU_NARROW_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WATTSPLIT_CPU_NARROW_INL_H
#undef WATTSPLIT_CPU_NARROW_INL_H
#else
#define WATTSPLIT_CPU_NARROW_INL_H
#endif

#include "kernels/cpu/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

/// The sequences end to end, with enough zeros between them that every tap is a shift along this one line.
struct Timeline {
  int first_tap = 0;  ///< Those before it, and after the last, only ever see padding.
  int taps = 0;
  int nearest = 0;  ///< The least shift of a tap.
  int reach = 0;    ///< From that to the greatest.
  int period;       ///< From one sequence's start to the next.
  int in_steps;
  int out_steps;
  int batch;

  explicit Timeline(const Windows& a)
      : in_steps(a.plain() ? a.rows() : a.in_steps),
        out_steps(a.plain() ? a.rows() : a.out_steps),
        batch(a.plain() ? 1 : a.batch) {
    for (int tap = 0; tap < a.taps; ++tap) {
      const int shift = a.offset + tap * a.dilation;
      if (shift <= -out_steps || shift >= in_steps) continue;
      if (taps++ == 0) first_tap = tap, nearest = shift;
      nearest = std::min(nearest, shift);
    }
    reach = std::max(0, taps - 1) * std::abs(a.dilation);
    period = std::max(in_steps + std::max(0, -nearest), out_steps + std::max(0, nearest + reach));
  }

  int64_t length() const { return int64_t{batch - 1} * period + out_steps; }

  /// How many of C's rows lie before a place.
  int rows_before(int64_t place) const {
    return static_cast<int>(place / period * out_steps + std::min<int64_t>(place % period, out_steps));
  }

  /// Finds the rows at `count` places, in a matrix with `steps` rows for each sequence. Between those it gives `gap`.
  void find_rows(float* matrix, int64_t stride, int steps, int64_t first, int count, float* gap, float** rows) const {
    std::fill_n(rows, count, gap);
    for (int64_t sequence = std::max<int64_t>(first, 0) / period; sequence < batch && sequence * period < first + count;
         ++sequence) {
      const int64_t start = sequence * period - first, begin = std::max<int64_t>(start, 0);
      float* row = matrix + (sequence * steps + begin - start) * stride;
      for (int64_t i = begin; i < std::min<int64_t>(start + steps, count); ++i, row += stride) rows[i] = row;
    }
  }
};

/// Transposes a stretch of the timeline, multiplies it, and transposes the result back.
class NarrowProduct {
 public:
  explicit NarrowProduct(const Matmul& op) : op_(&op), line_(op.a) {
    const int fits_l1 = std::clamp(6144 / (op.a.channels + 2 * op.c.columns), 48, 192);
    stretch_ = std::min(std::max(fits_l1, 2 * line_.reach) / kPanelWidth * kPanelWidth, kLongestStretch);
  }

  /// Whether the product has a form that this can make, and in fewer cycles than the usual way.
  static bool pays(const Matmul& op) {
    const Windows &a = op.a, &b = op.b;
    const bool weights = op.transpose == Transpose::none
                             ? b.plain()
                             : op.transpose == Transpose::b && has_no_padding(b) && b.taps == a.taps;
    if (!weights || a.stride != 1 || a.spacing != 1 || op.c.columns >= 4 * kLanes || op.c.rows < kLanes) return false;
    const NarrowProduct product(op);
    const int vectors = ceil_div(op.c.columns, kLanes);
    const double besides = a.plain() ? 4 : 11;  // For each row: padding cuts the usual way's tiles short.
    const double usual = op.c.rows * (vectors * product.line_.taps * a.channels / 2.0 + besides);
    return product.line_.reach <= kLongestStretch && product.cycles() < usual;
  }

  /// For one group, roughly.
  double cycles() const {
    const double transposing = op_->a.channels * (stretch_ + line_.reach) <= 16'000 ? 5 : 9;  // A vector, in L1 or not.
    const double squares =
        ceil_div(op_->a.channels, kLanes) * (1.0 + 1.0 * line_.reach / stretch_) + ceil_div(op_->c.columns, kLanes);
    return static_cast<double>(round_up(line_.length(), kLanes)) *
           (transposing * squares + 0.5 * line_.taps * op_->a.channels * op_->c.columns / kLanes);
  }

  /// Makes one of `shares` of a group's rows. Calls finish(values) on them while they are still transposed, and
  /// written(first row, rows) after.
  template <class Finish, class Written>
  void multiply_share(int group, int64_t share, int shares, Scratch& scratch, const Finish& finish,
                      const Written& written) const {
    const Matmul& op = *op_;
    const int channels = op.a.channels, n = op.c.columns, in_stride = padded(stretch_ + line_.reach + kLanes);
    const auto [a_data, c_data, bias_data, zeros, ignored] =
        scratch.take(int64_t{channels} * in_stride, n * padded(stretch_), n * padded(stretch_), channels, n);
    fill(0, channels, zeros);
    Start start;
    if (op.bias != nullptr) {
      for (int j = 0; j < n; ++j) fill(op.bias[group * n + j], stretch_, bias_data + j * padded(stretch_));
      start = {bias_data, padded(stretch_)};
    }
    const Right a_transposed{a_data, in_stride};
    const Right taps{.data = a_data + op.a.offset + line_.first_tap * op.a.dilation - line_.nearest,
                     .row_stride = in_stride,
                     .tap_gap = op.a.dilation - int64_t{channels} * in_stride};
    float* rows[2 * kLongestStretch];
    const auto edge = [&](int64_t index) {
      return std::min(line_.length(), round_up(line_.length() * index / shares, kLanes));
    };
    for (int64_t first = edge(share), end = edge(share + 1); first < end; first += stretch_) {
      const int count = static_cast<int>(std::min<int64_t>(stretch_, end - first));
      line_.find_rows(const_cast<float*>(op.a.data) + group * op.a.group_stride, op.a.row_stride, line_.in_steps,
                      first + line_.nearest, count + line_.reach, zeros, rows);
      pack_transposed([&](int i) { return rows[i]; }, count + line_.reach, channels, a_transposed);
      const View c{c_data, n, count, padded(stretch_)};
      multiply(weights(group), taps, start, c);
      finish(c);
      line_.find_rows(op.c.data + group * op.c_group_stride, op.c.stride, line_.out_steps, first, count, ignored, rows);
      const Write write = op.c.write;
      if (n == 1) {
        for (int i = 0; i < count; ++i) *rows[i] = write == Write::accumulate ? *rows[i] + c.data[i] : c.data[i];
      } else {
        for_each_transposed([&](int j) { return &c.at(j, 0); }, n, count,
                            [&](int i, int j, Vector values) { put(values, write, rows[i] + j, n - j); });
      }
      written(line_.rows_before(first), line_.rows_before(first + count) - line_.rows_before(first));
    }
  }

 private:
  static constexpr int kLongestStretch = 768;

  static bool has_no_padding(const Windows& b) {
    return b.plain() || (b.batch == 1 && b.stride == 1 && b.spacing == 1 && b.offset == 0 &&
                         b.dilation == b.out_steps && b.in_steps == b.taps * b.out_steps);
  }

  /// op(B)ᵀ
  Left weights(int group) const {
    const Windows& b = op_->b;
    const int channels = op_->a.channels;
    Left left = op_->transpose == Transpose::none
                    ? Left{b.data, channels, 1, b.row_stride, line_.taps, channels * b.row_stride}
                    : Left{b.data, channels, b.row_stride, 1, line_.taps, b.dilation * b.row_stride};
    left.data += group * b.group_stride + line_.first_tap * left.tap_stride;
    return left;
  }

  const Matmul* op_;
  Timeline line_;
  int stretch_;  ///< How many places are transposed and multiplied at once.
};

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
