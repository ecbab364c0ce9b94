#include "kernels/update.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/update.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

/// Calls body(first, size) on runs of the weights. Each thread takes a band of rows of each array: the band that it
/// had in that array's products, so weights and gradients stay in one core's caches from step to step.
template <class Body>
void for_each_run_of_weights(Workers& workers, const Update& op, const Body& body) {
  const int threads = workers.threads_for(op.size / 2);
  workers.for_each(threads, threads, [&](int64_t band, Scratch&) {
    for (int array = 0, begin = 0; array <= op.arrays; ++array) {
      const int runs = ceil_div(array < op.arrays ? op.starts[array] : op.size, kLongestRun) - begin;
      // Threads take turns at the odd runs, so that many small arrays are still shared evenly.
      const auto edge = [&](int64_t n) { return begin + static_cast<int>((n * runs + begin % threads) / threads); };
      for (int run = edge(band); run < edge(band + 1); ++run)
        body(run * kLongestRun, std::min(kLongestRun, op.size - run * kLongestRun));
      begin += runs;
    }
  });
}

float squared_norm(Workers& workers, const Update& op) {
  const int runs = ceil_div(op.size, kLongestRun);
  float* sums = workers.shared().take(runs)[0];
  for_each_run_of_weights(workers, op, [&](int first, int size) {
    Vector sum = splat(0);
    for_each_vector(size, [&](int i, int count) {
      const Vector g = load(op.gradients + first + i, count);
      sum = hn::MulAdd(g, g, sum);
    });
    sums[first / kLongestRun] = sum_of_lanes(sum);
  });
  double total = 0;
  for (int run = 0; run < runs; ++run) total += sums[run];
  return total;
}

void update(Workers& workers, const Update& op) {
  const Update::Factors shared_factors = op.factors(op.rule.clip_norm > 0 ? squared_norm(workers, op) : 0);
  for_each_run_of_weights(workers, op, [&](int first, int size) {
    const Update local = op;  // Stores to the weights cannot change copies, so their fields stay in registers.
    const Update::Factors factors = shared_factors;
    const UpdateRule& rule = local.rule;
    for_each_vector(size, [&](int offset, int count) {
      const int i = first + offset;
      const Vector w = load(local.weights + i, count);
      const Vector g =
          hn::MulAdd(splat(factors.coupled_decay), w, splat(factors.gradient) * load(local.gradients + i, count));
      Vector m = splat(rule.momentum) * load(local.first_moments + i, count);
      Vector direction;
      if (rule.kind == UpdateRule::Kind::sgd) {
        m = m + g;
        direction = rule.nesterov ? hn::MulAdd(splat(rule.momentum), m, g) : m;
      } else {
        m = hn::MulAdd(splat(1 - rule.momentum), g, m);
        const Vector v =
            hn::MulAdd(splat(1 - rule.beta2) * g, g, splat(rule.beta2) * load(local.second_moments + i, count));
        store(v, local.second_moments + i, count);
        direction = m / hn::MulAdd(hn::Sqrt(v), splat(factors.root_factor), splat(rule.epsilon));
      }
      store(m, local.first_moments + i, count);
      store(hn::NegMulAdd(splat(factors.step), direction, w * splat(factors.shrink)), local.weights + i, count);
    });
  });
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wattsplit::cpu {
WATTSPLIT_DISPATCH(Update, update)
}  // namespace wattsplit::cpu
#endif
