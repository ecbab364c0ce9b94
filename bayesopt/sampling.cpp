#include "bayesopt/sampling.h"

#include <numeric>

namespace wattsplit::bayesopt {
namespace {

/// Turns the point's levels on by one, as an odometer does. A continuous value is drawn afresh.
void advance(const Space& space, Point& point, Random& random) {
  for (int64_t j = 0; j < space.size(); ++j) {
    if (space[j].is_continuous()) {
      point[j] = space[j].from_unit(random.uniform());
      return;
    }
    const int64_t level = (space[j].level_of(point[j]) + 1) % space[j].levels();
    point[j] = space[j].value_at(level);
    if (level != 0) return;
  }
}

}  // namespace

Point random_point(const Space& space, Random& random) {
  std::vector<double> position(space.size());
  for (double& coordinate : position) coordinate = random.uniform();
  return space.from_unit(position);
}

Point random_new_point(const Space& space, const History& history, Random& random) {
  constexpr int kDraws = 100;
  Point point = random_point(space, random);
  for (int draw = 1; draw < kDraws && history.contains(point); ++draw) point = random_point(space, random);
  // The space is nearly used up. A walk through it in order meets each known point at most once, so it ends.
  while (history.contains(point)) advance(space, point, random);
  return point;
}

std::vector<Point> latin_hypercube(const Space& space, int count, Random& random) {
  std::vector<Point> points(count);
  std::vector<int> slices(count);
  std::iota(slices.begin(), slices.end(), 0);
  for (const Dimension& dimension : space.dimensions()) {
    random.shuffle(slices);
    for (int i = 0; i < count; ++i) points[i].push_back(dimension.from_unit((slices[i] + random.uniform()) / count));
  }
  return points;
}

}  // namespace wattsplit::bayesopt
