#pragma once

// The confidence bound, and the hunt for its best point. Scores are minimised, so the upper confidence bound (UCB) on a
// point's merit is the lower bound on its score: mean - beta * deviation.

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "bayesopt/gaussian_process.h"
#include "bayesopt/history.h"
#include "bayesopt/space.h"
#include "support/random.h"

namespace wattsplit::bayesopt {

/// Refers to its arguments, which must outlive it.
class Acquisition {
 public:
  Acquisition(const Space& space, const History& history, const GaussianProcess& process, double beta)
      : space_(space), history_(history), process_(process), beta_(beta) {}

  /// Lower is more promising.
  double bound(const Eigen::VectorXd& place) const;

  /// The most promising new point found, if any: screens random points, descends from the best, then tries other
  /// levels.
  std::optional<Point> best_mixed(Random& random) const;
  /// The same in KerasTuner's way: descends from 50 uniform starts as if all were continuous, and rounds the best end.
  std::optional<Point> best_rounded(Random& random) const;

 private:
  struct Candidate;

  std::vector<Eigen::VectorXd> screened_starts(Random& random) const;
  Eigen::VectorXd descend(const Eigen::VectorXd& start, bool hold_levels) const;
  Candidate rate(Point point) const;
  Candidate walk_levels(Candidate best) const;
  bool is_new(const Point& point, const Eigen::VectorXd& place) const;

  const Space& space_;
  const History& history_;
  const GaussianProcess& process_;
  double beta_;
};

}  // namespace wattsplit::bayesopt
