#pragma once

#include <span>

namespace wattsplit::fsr {

/// Spearman's coefficient: the correlation between the ranks of x and of y, where equal values share their mean rank.
/// Pairs that hold a NaN are left out. The result is NaN if either side is constant.
double spearman(std::span<const double> x, std::span<const double> y);

}  // namespace wattsplit::fsr
