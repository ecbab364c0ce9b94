#pragma once

#include "kernels/view.h"

namespace wattsplit::cuda {

/// Division by a constant as a multiplication and a shift (Granlund and Montgomery), for 0 ≤ n < 2³¹.
/// A GPU has no divider for integers, and takes some twenty instructions otherwise.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(int value) : value_(value) {
    while ((int64_t{1} << shift_) < value) ++shift_;
    multiplier_ = static_cast<uint32_t>((((uint64_t{1} << shift_) - value) << 32) / value + 1);
  }

  struct Result {
    int quotient;
    int remainder;
  };

  WATTSPLIT_PORTABLE int value() const { return value_; }
  WATTSPLIT_PORTABLE Result divide(int n) const {
    const auto high = static_cast<uint32_t>(uint64_t{static_cast<uint32_t>(n)} * multiplier_ >> 32);
    const int quotient = (high + n) >> shift_;
    return {quotient, n - quotient * value_};
  }

 private:
  int value_ = 1;
  uint32_t shift_ = 0;
  uint32_t multiplier_ = 1;
};

}  // namespace wattsplit::cuda
