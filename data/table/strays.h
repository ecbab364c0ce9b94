#pragma once

// Rows whose stamps are wrong by weeks or years: a slip in typing, or a logger that started without its clock.

#include <span>
#include <vector>

#include "data/time/time.h"

namespace wattsplit::inline data {

/// Two rows this far apart, one after the other, may have a wrong stamp between them.
inline constexpr Seconds kLeap = 20 * kDay;
/// A few rows this far from all the others are not a part of the record.
inline constexpr Seconds kFarAway = 100 * kDay;
/// More rows than this at another time are a part of the record.
inline constexpr std::size_t kMostStrays = 64;

/// The rows [first, end).
struct RowRange {
  std::size_t first = 0;
  std::size_t end = 0;
};

/// `times` are in the file's order, and `leaps` are the rows that are kLeap or more from the one before. A few rows
/// between leaps are strays if they are months away from all the others, or if they stand in a hole of their own size.
std::vector<RowRange> find_strays(std::span<const Seconds> times, std::span<const std::size_t> leaps);

}  // namespace wattsplit::inline data
