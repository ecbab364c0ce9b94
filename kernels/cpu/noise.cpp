#include "kernels/noise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/noise.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

constexpr hn::ScalableTag<uint32_t> kWords;

/// The words of `count` counters. The compiler vectorises this loop, one counter a lane.
HWY_FLATTEN void draw(const Noise& op, uint32_t first_counter, int count, uint32_t* HWY_RESTRICT words) {
  const uint64_t seed = op.seed;
  const uint32_t stream = op.stream, step = *op.step;
  for (int n = 0; n < count; ++n) {
    const auto bits = random_bits(seed, stream, step, first_counter + n);
    for (int i = 0; i < 4; ++i) words[4 * n + i] = bits.v[i];
  }
}

HWY_INLINE Vector gaussian(hn::Vec<decltype(kWords)> word) {
  const auto uniform = [&](hn::Vec<decltype(kWords)> half) {
    return (hn::ConvertTo(kFloats, hn::BitCast(hn::ScalableTag<int32_t>(), half)) + splat(0.5F)) * splat(0x1p-16F);
  };
  const Vector radius = hn::Sqrt(splat(-2) * hn::Log(kFloats, uniform(hn::ShiftRight<16>(word))));
  return radius * hn::Cos(kFloats, splat(6.28318531F) * uniform(word & hn::Set(kWords, 0xffff)));
}

void noise(Workers& workers, const Noise& op) {
  for_each_run(workers, op.out, op.x.contiguous() && op.out.contiguous(), [&](int row, int first, int size) {
    const int index = row * op.x.columns + first;
    uint32_t words[kLongestRun + 8 * kLanes];
    draw(op, index / 4, round_up(ceil_div(index % 4 + size, 4), kLanes), words);
    const float* x = &op.x.at(row, first);
    float* out = &op.out.at(row, first);
    const Noise local = op;  // Stores to `out` cannot change a copy, so its fields stay in registers.
    for_each_vector(size, [&](int i, int count) {
      const auto word = hn::LoadU(kWords, words + index % 4 + i);
      const Vector value = load(x + i, count);
      const auto dropped = hn::RebindMask(kFloats, word < hn::Set(kWords, local.threshold()));
      put(local.kind == Noise::Kind::drop ? hn::IfThenZeroElse(dropped, value * splat(local.scale))
                                          : hn::MulAdd(gaussian(word), splat(local.scale), value),
          local.out.write, out + i, count);
    });
  });
}

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wattsplit::cpu {
WATTSPLIT_DISPATCH(Noise, noise)
}  // namespace wattsplit::cpu
#endif
