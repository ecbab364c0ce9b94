#include "bayesopt/scores.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace wattsplit::bayesopt {

using Eigen::ArrayXd;
using Eigen::VectorXd;

VectorXd standardised(const VectorXd& scores) {
  const double worst = scores.array().isFinite().select(scores, -std::numeric_limits<double>::infinity()).maxCoeff();
  ArrayXd targets = scores.array().min(worst);
  if (targets.minCoeff() == worst) return VectorXd::Zero(scores.size());
  targets /= targets.abs().maxCoeff();  // so that no square overflows
  targets -= targets.mean();
  return targets / std::sqrt(targets.square().mean());
}

VectorXd tamed(const VectorXd& scores) {
  std::vector<double> sorted(scores.begin(), scores.end());
  std::ranges::sort(sorted);
  const auto successes = std::ranges::lower_bound(sorted, std::numeric_limits<double>::infinity()) - sorted.begin();
  const double best = sorted.front();
  const double median = sorted[(successes - 1) / 2];
  const auto count_up_to = [&](double score) {
    return static_cast<double>(std::ranges::upper_bound(sorted, score) - sorted.begin());
  };
  return standardised(scores.unaryExpr([&](double score) {
    if (score <= median) return score == median ? 0 : (score - median) / (median - best);
    return (count_up_to(score) - count_up_to(median)) / (count_up_to(sorted.back()) - count_up_to(median));
  }));
}

}  // namespace wattsplit::bayesopt
