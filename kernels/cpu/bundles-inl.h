// How the LSTM's two passes divide their work. Sequences are independent, so a thread takes a bundle of them through
// all their steps and never meets another thread.

#if defined(WATTSPLIT_CPU_BUNDLES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WATTSPLIT_CPU_BUNDLES_INL_H
#undef WATTSPLIT_CPU_BUNDLES_INL_H
#else
#define WATTSPLIT_CPU_BUNDLES_INL_H
#endif

#include "kernels/cpu/product-inl.h"
#include "kernels/lstm.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

// Sixteen sequences are enough to make each step's product compute-bound, with the weights in L2.
constexpr int kBundle = 16;
// Products that need not wait for the recurrence are made for a block of this many (turn, sequence) rows at once.
constexpr int kBundleRows = 128;

/// Some neighbouring sequences of one group: the `index`-th of `bundles` even shares of the batch.
class Bundle {
 public:
  Bundle(const Lstm& op, int group, int64_t index, int bundles)
      : op_(&op),
        group_(group),
        first_(static_cast<int>(index * op.batch / bundles)),
        size_(static_cast<int>((index + 1) * op.batch / bundles) - first_) {}

  int size() const { return size_; }
  int turns_in_a_block() const { return kBundleRows / size_; }

  /// The rows of x, y or their gradients that the sequences visit in a turn.
  View rows(const View& view, int turn) const {
    return {&view.at(int64_t{first_} * op_->steps + op_->time(group_, turn), 0), size_, view.columns,
            op_->steps * view.stride};
  }

  /// The rows that sequence `i` visits in `turns` turns, from `turn` on and counting by `way`, which is 1 or -1.
  View path(const View& view, int i, int turn, int turns, int way) const {
    const int64_t stride = (op_->time(group_, way) - op_->time(group_, 0)) * view.stride;
    return {&rows(view, turn).at(i, 0), turns, view.columns, stride};
  }

  /// Asks for the rows of those turns from `first` to before `end` that there are.
  void expect(const View& view, int first, int end, Upcoming& upcoming) const {
    first = std::max(first, 0), end = std::min(end, op_->steps);
    if (size_ < 4 || first >= end) return;  // So few streams the processor follows by itself.
    for (int i = 0; i < size_; ++i) upcoming.add(path(view, i, first, end - first, 1));
  }

  /// The rows of sequence `i` in a block, and those of its `n`-th turn.
  View within(const View& block, int i, int turns) const {
    return {&block.at(i, 0), turns, block.columns, size_ * block.stride};
  }
  View of_turn(const View& block, int n) const { return block.row_range(n * size_, size_); }

  /// Saved values lie in the order of use, to stream well: [turn, vector of units, sequence, kSavedPerUnit, lane].
  View saved(int turn) const {
    const int each = kSavedPerUnit * op_->hidden;
    return {op_->saved + ((int64_t{group_} * op_->batch + first_) * op_->steps + turn * size_) * each, 1, size_ * each};
  }

 private:
  const Lstm* op_;
  int group_;
  int first_;
  int size_;
};

/// If a backward pass follows, the number of bundles depends on the shape alone, so that each sum's order does too.
inline int bundles_in_training(const Lstm& op) {
  const int bundles = ceil_div(op.batch, kBundle);
  return op.groups * bundles % 2 == 1 && op.batch >= kBundle / 2 ? bundles + 1 : bundles;
}

inline int threads_for(const Workers& workers, const Lstm& op) {
  return workers.threads_for(op.y.size() * (op.inputs + op.hidden + 32) / 8);  // A cell costs about 32 inputs' worth.
}

/// How a task makes its products. A wide LSTM on a few sequences has fewer tasks than threads. Then the tasks run one
/// after another, and the threads divide each product's columns, so that each core also holds only its own weights.
class Products {
 public:
  Products(Workers& workers, const Lstm& op, int tasks)
      : workers_(&workers), threads_(workers.threads_for(int64_t{op.hidden} * op.hidden / 3)) {
    if (threads_ <= tasks) threads_ = 1;
  }

  bool divided() const { return threads_ > 1; }

  /// c = start + a · b
  HWY_INLINE void multiply(const Left& a, const Right& b, const Start& start, const View& c, Upcoming& upcoming) const {
    divided() ? multiply_divided(a, b, start, c) : HWY_NAMESPACE::multiply(a, b, start, c, &upcoming);
  }

  /// Likewise, but summed backwards at every other turn. A turn then begins with the weights that the last one ended
  /// with, which are still in the cache even if the whole of them does not fit.
  HWY_INLINE void multiply_to_and_fro(int turn, const View& a, const Right& b, const Start& start, const View& c,
                                      Upcoming& upcoming) const {
    if (b.in_pairs) return multiply({a.data, a.columns, a.stride}, b, start, c, upcoming);
    const int way = turn % 2 == 0 ? 1 : -1, first = way > 0 ? 0 : a.columns - 1;
    multiply({a.data + first, a.columns, a.stride, way}, {b.at(first, 0), way * b.row_stride, b.panel_stride}, start, c,
             upcoming);
  }

 private:
  HWY_NOINLINE void multiply_divided(const Left& a, const Right& b, const Start& start, const View& c) const {
    if (c.columns == 0) return;
    const int piece = round_up(ceil_div(c.columns, threads_), kPanelWidth);
    workers_->team().share_out(ceil_div(c.columns, piece), [=](int share) {
      const int j = share * piece;
      HWY_NAMESPACE::multiply(a, b.from(0, j), start.from(0, j), c.slice(j, std::min(piece, c.columns - j)));
    });
  }

  Workers* workers_;
  int threads_;
};

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
