#pragma once

// Points chosen without a model.

#include <cstdint>
#include <vector>

#include "bayesopt/history.h"
#include "bayesopt/space.h"
#include "support/random.h"

namespace wattsplit::bayesopt {

/// Uniform on each dimension's scale.
Point random_point(const Space& space, Random& random);

/// A random point that the history lacks. The space must have one.
Point random_new_point(const Space& space, const History& history, Random& random);

/// A Latin hypercube: cut any dimension into `count` equal slices, and each holds one point.
std::vector<Point> latin_hypercube(const Space& space, int count, Random& random);

}  // namespace wattsplit::bayesopt
