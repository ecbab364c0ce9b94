#pragma once

// How sure a difference is that was measured on some days with some seeds.

#include <vector>

namespace wattsplit::reproduce {

/// One method's error less another's, on the same days and with the same seeds.
struct PairedDays {
  std::vector<std::vector<double>> differences;  ///< [seed][day], with the days in order
  std::vector<double> weights;                   ///< [day], each positive: how many steps its mean is over.
};

struct Comparison {
  double mean = 0;
  double low = 0;  ///< Of the 95% interval.
  double high = 0;
};

/// Two things are left to chance, and each draw of the interval adds both: which days came, by a circular bootstrap of
/// blocks of ∛days, since neighbouring days are alike; and which seeds, from the spread of their means. Each is widened
/// as in Student's t, since three seeds or five blocks say little about their own spread. One seed, or one day, is
/// taken as certain.
Comparison compare(const PairedDays& paired);

}  // namespace wattsplit::reproduce
