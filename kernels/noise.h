#pragma once

#include <Random123/threefry.h>

#include "kernels/view.h"

namespace wattsplit {

/// Corrupts a tensor with counter-based random numbers. Element i draws word i % 4 of random_bits(…, i / 4), which
/// depends on nothing but its arguments. So every device and thread count drops the same units, and the backward pass
/// draws the mask again where it would otherwise have to store it.
struct Noise {
  enum class Kind {
    drop,      ///< 0 with probability `rate`, otherwise scale · x
    gaussian,  ///< x + scale · N(0, 1)
  };

  Kind kind = Kind::drop;
  View x;
  Output out;
  float rate = 0;
  float scale = 1;
  uint64_t seed = 0;
  uint32_t stream = 0;             ///< Tells apart the noisy ops of one step.
  const uint32_t* step = nullptr;  ///< On the device, so that each replay of a step draws afresh.

  /// An element is dropped if its word is below this.
  WATTSPLIT_PORTABLE uint32_t threshold() const { return static_cast<uint32_t>(rate * 0x1p32F); }
};

/// Threefry needs only additions, rotations and xors, so it vectorises anywhere. Twelve rounds pass BigCrush.
WATTSPLIT_PORTABLE inline threefry4x32_ctr_t random_bits(uint64_t seed, uint32_t stream, uint32_t step,
                                                         uint32_t counter) {
  return threefry4x32_R(12, {{counter, step, stream, 0}},
                        {{static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32), 0, 0}});
}

/// Box and Muller's transform takes two uniforms, here a word's halves: N = sqrt(-2 log u_high) · cos(2π u_low).
WATTSPLIT_PORTABLE inline float uniform_from_half(uint32_t half) {
  return (static_cast<float>(half & 0xffff) + 0.5F) * 0x1p-16F;
}

}  // namespace wattsplit
