#pragma once

#include <Eigen/Core>
#include <functional>

namespace wattsplit::bayesopt {

/// A function's value at a place, and its gradient there.
struct Slope {
  double value = 0;
  Eigen::VectorXd gradient;
};

struct Box {
  Eigen::VectorXd lower, upper;
};

struct Minimum {
  Eigen::VectorXd place;
  double value = 0;
};

/// Goes downhill from `start` by L-BFGS-B, and returns the lowest place seen in at most `max_evaluations`.
/// A value that is not finite marks a place to keep away from.
Minimum minimise(const std::function<Slope(const Eigen::VectorXd&)>& function, const Eigen::VectorXd& start,
                 const Box& box, int max_evaluations);

}  // namespace wattsplit::bayesopt
