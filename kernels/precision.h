#pragma once

#include <cstdint>
#include <cstring>

namespace wattsplit {

/// How many bits of its operands a matrix product uses. Weights, sums and everything else are always float32.
///
///     float32    24 significant bits
///     tf32       11, on a GPU's tensor cores
///     bfloat16   8, on those or on a CPU with AVX-512 BF16
///
/// A lower precision is a permission: a back end may use float32 where rounding would save no time.
enum class Precision { float32, tf32, bfloat16 };

constexpr const char* name_of(Precision precision) {
  return precision == Precision::tf32 ? "tf32" : precision == Precision::bfloat16 ? "bfloat16" : "float32";
}

/// The nearest value that has only so many bits. As in the hardware, a tie goes away from zero in tf32, and to the even
/// neighbour in bfloat16.
inline float rounded(float value, Precision precision) {
  if (precision == Precision::float32 || value != value) return value;
  uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  bits = precision == Precision::tf32 ? (bits + 0x1000) & 0xffffe000 : (bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000;
  std::memcpy(&value, &bits, sizeof bits);
  return value;
}

}  // namespace wattsplit
