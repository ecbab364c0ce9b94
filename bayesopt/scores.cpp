#include "bayesopt/scores.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

namespace wattsplit::bayesopt {
namespace {

using Eigen::ArrayXd;
using Eigen::VectorXd;

std::vector<double> sorted_successes(const VectorXd& scores) {
  std::vector<double> successes;
  std::ranges::copy_if(scores, std::back_inserter(successes), [](double score) { return std::isfinite(score); });
  std::ranges::sort(successes);
  return successes;
}

}  // namespace

VectorXd standardised(const VectorXd& scores) {
  const std::vector<double> successes = sorted_successes(scores);
  const bool all_tie = successes.front() == successes.back();
  // Among equal scores, the worst is also the best; only the failures can then stand out.
  ArrayXd targets =
      all_tie ? scores.array().isInf().cast<double>().eval() : scores.array().min(successes.back()).eval();
  if (targets.minCoeff() == targets.maxCoeff()) return VectorXd::Zero(scores.size());
  targets /= targets.abs().maxCoeff();  // so that no square overflows
  targets -= targets.mean();
  return targets / std::sqrt(targets.square().mean());
}

VectorXd tamed(const VectorXd& scores) {
  constexpr double kCap = 20;
  const VectorXd halves = scores / 2;  // so that no difference overflows
  const std::vector<double> successes = sorted_successes(halves);
  const double best = successes.front();
  const auto runner_up = std::ranges::upper_bound(successes, best);
  if (runner_up == successes.end()) return standardised(scores);
  // If half of the scores tie for best, the next one up gives the scale.
  const double median = std::max(successes[(successes.size() - 1) / 2], *runner_up);

  return standardised(halves.unaryExpr([&](double score) {
    const double z = (score - median) / (median - best);
    return z <= 0 ? z : std::log1p(std::min(z, kCap));
  }));
}

}  // namespace wattsplit::bayesopt
