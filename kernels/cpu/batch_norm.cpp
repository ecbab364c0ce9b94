#include "kernels/batch_norm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/batch_norm.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/batch_norm-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

constexpr int kChunkRows = 128;

/// Shares the rows among the threads, calling body(top row, rows).
template <class Body>
void for_each_chunk(Workers& workers, const View& x, const Body& body) {
  workers.for_each(ceil_div(x.rows, kChunkRows), workers.threads_for(x.size() / 4), [&](int chunk, Scratch&) {
    body(chunk * kChunkRows, std::min(kChunkRows, x.rows - chunk * kChunkRows));
  });
}

struct Pair {
  Vector first;
  Vector second;
};

int64_t partials_size(const View& x) { return int64_t{2} * ceil_div(x.rows, kChunkRows) * round_up(x.columns, 16); }

/// Sums term(op, row, column, count) down each column of x, chunk by chunk in a fixed order. The result is the first
/// two rows of `partials`.
template <class Op, class Term>
View sum_columns(Workers& workers, const Op& op, const View& x, float* partials, const Term& term) {
  const int width = round_up(x.columns, 16);
  const View sums{partials, 2 * ceil_div(x.rows, kChunkRows), x.columns, width};
  for_each_chunk(workers, x, [&](int top, int rows) {
    const Op local = op;  // Stores cannot change a copy, so its fields stay in registers.
    float* own = &sums.at(top / kChunkRows * 2, 0);
    fill(0, 2 * width, own);
    for_each_strip(top, rows, x.columns, [&](int first, int end, int j, int count) {
      Pair sum{load(own + j), load(own + width + j)};
      for (int i = first; i < end; ++i) {
        const Pair value = term(local, i, j, count);
        sum = {sum.first + value.first, sum.second + value.second};
      }
      store(sum.first, own + j);
      store(sum.second, own + width + j);
    });
  });
  for (int j = 0; j < x.columns; j += kLanes) {
    for (int row = 2; row < sums.rows; ++row)
      put(load(&sums.at(row, j)), Write::accumulate, &sums.at(row % 2, j), kLanes);
  }
  return sums;
}

void batch_norm(Workers& workers, const BatchNorm& op) {
  if (op.training) {
    float* partials = workers.shared().take(partials_size(op.x))[0];
    const View sums = sum_columns(workers, op.x, op.x, partials, [](const View& x, int i, int j, int count) {
      const Vector shifted = load(&x.at(i, j), count) - load(&x.at(0, j), count);
      return Pair{shifted, shifted * shifted};
    });
    for (int j = 0; j < op.x.columns; ++j) op.settle(j, sums.at(0, j), sums.at(1, j));
  } else {
    for (int j = 0; j < op.x.columns; ++j) op.settle(j, 0, 0);
  }
  const Normaliser normaliser(op, workers.shared().take(Normaliser::size(op))[0]);
  normaliser.work_out();
  for_each_chunk(workers, op.x, [&](int top, int rows) { normalise(normaliser, top, rows, 0, op.x.columns); });
}

/// d of the equations in batch_norm.h.
HWY_INLINE Vector let_through(const BatchNormGradient& op, int i, int j, int count) {
  const Vector dy = load(&op.dy.at(i, j), count);
  return op.forward.relu ? hn::IfThenElseZero(load(&op.forward.y.at(i, j), count) > splat(0), dy) : dy;
}

// With the means taken out of the brackets, dx = gain · (d - mean(d)) - slope · (x - mean).
void batch_norm_gradient(Workers& workers, const BatchNormGradient& op) {
  const BatchNorm& norm = op.forward;
  const int columns = norm.x.columns, size = columns + kLanes;
  const auto [partials, means, gains, mean_ds, slopes] =
      workers.shared().take(partials_size(norm.x), size, size, size, size);
  const View sums =
      sum_columns(workers, op, norm.x, partials, [](const BatchNormGradient& local, int i, int j, int count) {
        const Vector d = let_through(local, i, j, count);
        return Pair{d, d * (load(&local.forward.x.at(i, j), count) - load(local.forward.mean + j, count))};
      });
  const auto d_scale = [&](int j) { return sums.at(1, j) * norm.inverse_deviation[j]; };
  for (int j = 0; j < columns; ++j) {
    op.d_shift.put(0, j, sums.at(0, j));
    op.d_scale.put(0, j, d_scale(j));
  }
  const float share = norm.training ? 1.0F / static_cast<float>(norm.x.rows) : 0;
  const float* mean = per_column(means, columns, [&](int j) { return norm.mean[j]; });
  const float* gain = per_column(gains, columns, [&](int j) { return norm.scale[j] * norm.inverse_deviation[j]; });
  const float* mean_d = per_column(mean_ds, columns, [&](int j) { return sums.at(0, j) * share; });
  const float* slope =
      per_column(slopes, columns, [&](int j) { return gain[j] * d_scale(j) * share * norm.inverse_deviation[j]; });
  const bool contiguous = norm.x.contiguous() && norm.y.contiguous() && op.dy.contiguous() && op.dx.contiguous() &&
                          op.d_residual.contiguous();
  for_each_chunk(workers, norm.x, [&](int top, int rows) {
    sweep(top, rows, columns, contiguous, [=](int i, int at, int j, int count) {
      const Vector d = let_through(op, i, at, count);
      const Vector centred = load(&op.forward.x.at(i, at), count) - load(mean + j);
      put(hn::NegMulAdd(centred, load(slope + j), load(gain + j) * (d - load(mean_d + j))), op.dx.write,
          &op.dx.at(i, at), count);
      if (op.d_residual) put(d, op.d_residual.write, &op.d_residual.at(i, at), count);
    });
  });
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wattsplit::cpu {
WATTSPLIT_DISPATCH(BatchNorm, batch_norm)
WATTSPLIT_DISPATCH(BatchNormGradient, batch_norm_gradient)
}  // namespace wattsplit::cpu
#endif
