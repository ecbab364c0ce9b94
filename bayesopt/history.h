#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "bayesopt/space.h"

namespace wattsplit::bayesopt {

struct Observation {
  Point point;
  double score = 0;
};

/// All that a search knows. The containers are sorted, so the order in which results arrived leaves no trace.
struct History {
  std::map<Point, double> scores;  ///< A failure's is +infinity.
  std::set<Point> pending;         ///< None of these has a score.

  int64_t size() const { return std::ssize(scores) + std::ssize(pending); }
  bool contains(const Point& point) const { return scores.contains(point) || pending.contains(point); }
};

}  // namespace wattsplit::bayesopt
