// Products in bfloat16. Each 32-bit lane then holds two neighbours along the depth, and one instruction, vdpbf16ps,
// adds both of their products to a float32 sum. So the tiles of product.cpp serve as they are, on half the depth.

#if defined(WATTSPLIT_CPU_BFLOAT16_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WATTSPLIT_CPU_BFLOAT16_INL_H
#undef WATTSPLIT_CPU_BFLOAT16_INL_H
#else
#define WATTSPLIT_CPU_BFLOAT16_INL_H
#endif

#include <bit>
#include <cstring>

#include "kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wattsplit::cpu::HWY_NAMESPACE {

/// The portable build does the same in plain arithmetic, which gains nothing, but lets any machine test the rest.
constexpr bool kHasPairs = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_STATIC_TARGET;

inline bool uses_pairs(Precision precision) {
  return precision == Precision::bfloat16 && kHasPairs && (HWY_TARGET != HWY_AVX3 || has_bfloat16());
}

#if HWY_TARGET == HWY_AVX3

// Highway has these instructions only from version 1.2.

HWY_INLINE Vector add_pair_products(Vector a, Vector b, Vector sum) {
  asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
}

/// Lane by lane, rounded.
HWY_INLINE Vector pair_of(Vector first, Vector second) {
  static constexpr std::array<uint16_t, 32> kInTurn = [] {
    std::array<uint16_t, 32> order{};
    for (int n = 0; n < 32; ++n) order[n] = n / 2 + n % 2 * 16;
    return order;
  }();
  __m512i halves;
  asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(halves) : "v"(first.raw), "v"(second.raw));
  return Vector{_mm512_castsi512_ps(_mm512_permutexvar_epi16(_mm512_loadu_si512(kInTurn.data()), halves))};
}

/// Writes kLanes values of 16 bits.
HWY_INLINE void store_rounded(Vector values, std::byte* to) {
  __m256i halves;
  asm("vcvtneps2bf16 %1, %0" : "=v"(halves) : "v"(values.raw));
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), halves);
}

#else

constexpr hn::ScalableTag<uint32_t> kWords;

HWY_INLINE Vector add_pair_products(Vector a, Vector b, Vector sum) {
  const auto first = [](Vector pairs) { return hn::BitCast(kFloats, hn::ShiftLeft<16>(hn::BitCast(kWords, pairs))); };
  const auto second = [](Vector pairs) { return hn::And(pairs, hn::BitCast(kFloats, hn::Set(kWords, 0xffff0000))); };
  return hn::MulAdd(first(a), first(b), hn::MulAdd(second(a), second(b), sum));
}

inline std::array<uint16_t, kLanes> rounded_halves(Vector values) {
  std::array<float, kLanes> lanes{};
  store(values, lanes.data());
  std::array<uint16_t, kLanes> halves{};
  for (int n = 0; n < kLanes; ++n) halves[n] = std::bit_cast<uint32_t>(rounded(lanes[n], Precision::bfloat16)) >> 16;
  return halves;
}

inline Vector pair_of(Vector first, Vector second) {
  const std::array low = rounded_halves(first), high = rounded_halves(second);
  std::array<uint32_t, kLanes> pairs{};
  for (int n = 0; n < kLanes; ++n) pairs[n] = uint32_t{high[n]} << 16 | low[n];
  return hn::BitCast(kFloats, hn::LoadU(kWords, pairs.data()));
}

inline void store_rounded(Vector values, std::byte* to) { std::memcpy(to, rounded_halves(values).data(), 2 * kLanes); }

#endif

}  // namespace wattsplit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
