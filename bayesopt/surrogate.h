#pragma once

// The surrogate: a Gaussian process that stands in for the objective, built from a search's history.

#include <Eigen/Core>
#include <cstdint>

#include "bayesopt/gaussian_process.h"
#include "bayesopt/history.h"
#include "bayesopt/search.h"
#include "bayesopt/space.h"
#include "support/random.h"

namespace wattsplit::bayesopt {

/// The most results that the process models, and the most pending points. Its cost grows as the cube of their number.
constexpr int64_t kMaxModelled = 256;

/// A point's place in the process's unit cube.
Eigen::VectorXd place_of(const Space& space, const Point& point);
/// The point nearest to a place.
Point point_at(const Space& space, const Eigen::VectorXd& place);

/// The history must hold a finite score.
GaussianProcess fit_surrogate(const Space& space, const History& history, Method method, Random& random);

}  // namespace wattsplit::bayesopt
