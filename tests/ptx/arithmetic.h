#pragma once

#include <array>
#include <bit>
#include <functional>

#include "tests/ptx/assembly.h"

namespace wattsplit::ptx {

/// One register of a warp's 32 lanes. Only as many low bits count as the instruction that reads it says.
using Register = std::array<uint64_t, 32>;

/// Does one instruction for the lanes in the mask.
using Action = std::function<void(Register* registers, uint32_t lanes)>;

template <class Body>
void for_each_lane(uint32_t lanes, const Body& body) {
  for (; lanes != 0; lanes &= lanes - 1) body(std::countr_zero(lanes));
}

/// Extended to 64 bits, by its sign if it has one.
inline int64_t integer_of(uint64_t bits, const Type& type) {
  const int unused = 64 - type.bits;
  return type.kind == 's' ? static_cast<int64_t>(bits << unused) >> unused
                          : static_cast<int64_t>(bits << unused >> unused);
}

/// For an instruction that works on each lane's registers alone. Throws if it is not known.
Action arithmetic_action(const Instruction& instruction);

}  // namespace wattsplit::ptx
