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

/// Sums term(op, row, column, count) down each column of x, chunk by chunk in a fixed order. The result's two rows last
/// until the shared scratch is taken again.
template <class Op, class Term>
View sum_columns(Workers& workers, const Op& op, const View& x, const Term& term) {
  const int chunks = ceil_div(x.rows, kChunkRows);
  const int width = round_up(x.columns, 16);
  const View sums{workers.shared().take(2 * chunks * width)[0], 2 * chunks, x.columns, width};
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
    const View sums = sum_columns(workers, op.x, op.x, [](const View& x, int i, int j, int count) {
      const Vector shifted = load(&x.at(i, j), count) - load(&x.at(0, j), count);
      return Pair{shifted, shifted * shifted};
    });
    for (int j = 0; j < op.x.columns; ++j) op.settle(j, sums.at(0, j), sums.at(1, j));
  } else {
    for (int j = 0; j < op.x.columns; ++j) op.settle(j, 0, 0);
  }
  for_each_chunk(workers, op.x, [&](int top, int rows) { normalise(op, top, rows, 0, op.x.columns); });
}

/// d and x̂ of the equations in batch_norm.h.
HWY_INLINE Pair gradient_terms(const BatchNormGradient& op, int i, int j, int count) {
  const BatchNorm& norm = op.forward;
  const Vector dy = load(&op.dy.at(i, j), count);
  return {norm.relu ? hn::IfThenElseZero(load(&norm.y.at(i, j), count) > splat(0), dy) : dy,
          (load(&norm.x.at(i, j), count) - load(norm.mean + j, count)) * load(norm.inverse_deviation + j, count)};
}

void batch_norm_gradient(Workers& workers, const BatchNormGradient& op) {
  const BatchNorm& norm = op.forward;
  const View sums = sum_columns(workers, op, norm.x, [](const BatchNormGradient& local, int i, int j, int count) {
    const Pair terms = gradient_terms(local, i, j, count);
    return Pair{terms.first, terms.first * terms.second};
  });
  for (int j = 0; j < norm.x.columns; ++j) {
    op.d_shift.put(0, j, sums.at(0, j));
    op.d_scale.put(0, j, sums.at(1, j));
  }
  for_each_chunk(workers, norm.x, [&](int top, int rows) {
    const BatchNormGradient local = op;
    const Vector share = splat(norm.training ? 1.0F / static_cast<float>(norm.x.rows) : 0);
    for_each_strip(top, rows, norm.x.columns, [&](int first, int end, int j, int count) {
      const Vector mean_d = load(&sums.at(0, j)) * share;
      const Vector mean_d_x_hat = load(&sums.at(1, j)) * share;
      const Vector gain = load(norm.scale + j, count) * load(norm.inverse_deviation + j, count);
      for (int i = first; i < end; ++i) {
        const auto [d, x_hat] = gradient_terms(local, i, j, count);
        put(gain * hn::NegMulAdd(x_hat, mean_d_x_hat, d - mean_d), local.dx.write, &local.dx.at(i, j), count);
        if (local.d_residual) put(d, local.d_residual.write, &local.d_residual.at(i, j), count);
      }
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
