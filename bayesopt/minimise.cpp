#include "bayesopt/minimise.h"

#include <LBFGSB.h>

#include <cmath>
#include <limits>
#include <stdexcept>

namespace wattsplit::bayesopt {

Minimum minimise(const std::function<Slope(const Eigen::VectorXd&)>& function, const Eigen::VectorXd& start,
                 const Box& box, int max_evaluations) {
  constexpr double kLeastProgress = 1e-6;
  const auto into_box = [&](const Eigen::VectorXd& place) {
    return place.cwiseMax(box.lower).cwiseMin(box.upper).eval();
  };

  Minimum lowest{into_box(start), std::numeric_limits<double>::infinity()};
  int evaluations = 0;
  auto evaluate = [&](const Eigen::VectorXd& place, Eigen::VectorXd& gradient) {
    if (++evaluations > max_evaluations || !place.allFinite()) throw std::runtime_error("the descent ends here");
    const Slope slope = function(place);
    if (!std::isfinite(slope.value)) throw std::runtime_error("the descent left the function's domain");
    if (slope.value < lowest.value) lowest = {into_box(place), slope.value};
    gradient = slope.gradient;
    return slope.value;
  };

  LBFGSpp::LBFGSBParam<double> options;
  options.m = 10;
  options.delta = kLeastProgress;
  // LBFGS++ throws when a line search stalls, which is common at a bound. The places seen until then are still good,
  // and a new descent from the lowest, with no memory of the curvature, often gets further.
  while (true) {
    const double before = lowest.value;
    try {
      Minimum current = lowest;
      LBFGSpp::LBFGSBSolver<double>(options).minimize(evaluate, current.place, current.value, box.lower, box.upper);
      return lowest;
    } catch (const std::exception&) {
      if (lowest.value >= before - kLeastProgress) return lowest;
    }
  }
}

}  // namespace wattsplit::bayesopt
