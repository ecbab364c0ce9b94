// What this processor can do at best: a case's multiply-adds on registers alone, and one reading of its bytes.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/suite/cpu_limits.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wattsplit::bench::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr int kChains = 12;  // Independent sums; more than the units' number times their latency.
constexpr int kPerTurn = kChains * hn::MaxLanes(kFloats);

/// Applies sum = step(sum, index) to each of the chains in turn, until `count` floats have been through it.
template <class Step>
HWY_INLINE float run_chains(int64_t count, const Step& step) {
  hn::Vec<decltype(kFloats)> sums[kChains];
  for (int n = 0; n < kChains; ++n) sums[n] = hn::Set(kFloats, static_cast<float>(n));
  for (int64_t i = 0; i + kPerTurn <= count; i += kPerTurn) {
#pragma GCC unroll 12
    for (int n = 0; n < kChains; ++n) sums[n] = step(sums[n], i + n * hn::MaxLanes(kFloats));
  }
  for (int n = 1; n < kChains; ++n) sums[0] = sums[0] + sums[n];
  return hn::GetLane(sums[0]);
}

float multiply_add(int64_t count, float factor) {
  const auto by = hn::Set(kFloats, factor);
  return run_chains(count, [&](auto sum, int64_t /*index*/) { return hn::MulAdd(sum, by, by); });
}

float read_all(int64_t count, const float* values) {
  return run_chains(count, [&](auto sum, int64_t index) { return sum + hn::LoadU(kFloats, values + index); });
}

}  // namespace wattsplit::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <benchmark/benchmark.h>

#include "bench/suite/contender.h"
#include "kernels/cpu/team.h"

namespace wattsplit::bench {

HWY_EXPORT(multiply_add);
HWY_EXPORT(read_all);

namespace {

/// Times work(thread) on all the problem's threads, which are started as our kernels' are.
template <class Work>
Entry on_each_thread(const Problem& problem, Work work) {
  return {[team = std::make_shared<cpu::Team>(), threads = problem.device.threads(), work] {
    team->share_out(threads, [&](int thread) { benchmark::DoNotOptimize(work(thread)); });
  }};
}

Entry multiply_add_peak(Problem& problem) {
  const auto share = static_cast<int64_t>(problem.flops() / 2 / problem.device.threads());
  return on_each_thread(problem, [share](int /*thread*/) { return HWY_DYNAMIC_DISPATCH(multiply_add)(share, 0.5F); });
}

// The buffer is read again and again, so it comes from whichever cache holds that much, as the case's own data would.
Entry bandwidth(Problem& problem) {
  const int threads = problem.device.threads();
  const int64_t share = round_up(static_cast<int64_t>(problem.bytes() / sizeof(float) / threads), 16);
  std::vector<float> noise(share * threads);
  for (Random random(0); float& value : noise) value = static_cast<float>(random.normal());
  const float* values = problem.tape.memory().upload<float>(noise);
  return on_each_thread(
      problem, [share, values](int thread) { return HWY_DYNAMIC_DISPATCH(read_all)(share, values + share * thread); });
}

[[maybe_unused]] const bool kLimitsEntered =
    enter({.name = "FMA peak", .role = Role::limit, .device = "cpu", .prepare = multiply_add_peak}) &&
    enter({.name = "bandwidth", .role = Role::limit, .device = "cpu", .prepare = bandwidth});

}  // namespace
}  // namespace wattsplit::bench
#endif
