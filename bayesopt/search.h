#pragma once

// Ask and tell: minimises any objective over a Space.
//
//   Search search(Space({Dimension::continuous("rate", 1e-5, 1e-1, Scale::logarithmic)}), {.seed = 1});
//   for (int trial = 0; trial < 32; ++trial) {
//     if (const auto point = search.ask()) search.tell(*point, validation_loss(*point));
//   }

#include <cstdint>
#include <optional>

#include "bayesopt/history.h"
#include "bayesopt/space.h"

namespace wattsplit::bayesopt {

enum class Method {
  gp_ucb,      ///< A Gaussian process with a length scale a dimension, fitted noise, and scores freed of outliers.
  kerastuner,  ///< KerasTuner 1.0.2's BayesianOptimization, except that no point comes twice.
  random,      ///< The baseline.
};

struct Settings {
  Method method = Method::gp_ucb;
  uint64_t seed = 0;
  /// The next point minimises mean - beta * deviation, so a larger beta explores more. Unset: 2, or KerasTuner's 2.6.
  std::optional<double> beta;
  /// How many points are drawn before the model takes over. Unset: 10, or KerasTuner's 2.
  std::optional<int> initial_trials;
};

/// A proposal depends on the settings and on the set of points told or pending, and on nothing else: not on their
/// order, nor on who proposed them. So a fresh Search that is told an earlier one's results goes on as that one would
/// have. Every function that takes a point throws InputError if it lies outside the space. One thread at a time.
class Search {
 public:
  /// Throws InputError unless beta is from 0 to 1000 and the initial trials are from 1 to 10000.
  explicit Search(Space space, Settings settings = {});

  /// A point that is neither told nor pending, and is pending from now on. Nothing if the space has no such point left.
  std::optional<Point> ask();

  /// Records a point's score; lower is better. A score that is not finite is a failure. Telling again replaces.
  void tell(const Point& point, double score);
  /// Records that a point has no score. The search avoids its surroundings.
  void tell_failure(const Point& point);
  /// Records that a point is being tried, as `ask` does. A point already told stays told.
  void mark_pending(const Point& point);

  /// The point with the lowest score, if any has a score.
  std::optional<Observation> best() const;
  const Space& space() const { return space_; }

 private:
  Space space_;
  Settings settings_;
  History history_;
};

}  // namespace wattsplit::bayesopt
