#include "bayesopt/acquisition.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "bayesopt/minimise.h"
#include "bayesopt/sampling.h"
#include "bayesopt/surrogate.h"

namespace wattsplit::bayesopt {
namespace {

using Eigen::Index;
using Eigen::VectorXd;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The levels to try instead of `level`: those 1, 2, 4, ... away, or every other option of a short unordered choice.
std::vector<int64_t> other_levels(const Dimension& dimension, int64_t level) {
  constexpr int64_t kShortChoice = 64;
  const bool try_all = !dimension.is_ordered() && dimension.levels() <= kShortChoice;
  std::vector<int64_t> others;
  for (int64_t jump = 1; jump < dimension.levels(); jump += try_all ? 1 : jump) {
    if (level - jump >= 0) others.push_back(level - jump);
    if (level + jump < dimension.levels()) others.push_back(level + jump);
  }
  return others;
}

/// The rows of the `count` lowest values, lowest first.
std::vector<Index> lowest_rows(const VectorXd& values, Index count) {
  std::vector<Index> rows(values.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, {}, [&](Index row) { return values[row]; });
  rows.resize(std::min(count, values.size()));
  return rows;
}

}  // namespace

struct Acquisition::Candidate {
  Point point;
  double bound = kInfinity;  ///< Infinite if the point is not new.

  bool operator<(const Candidate& other) const { return bound < other.bound; }
  std::optional<Point> if_new() const { return bound < kInfinity ? std::optional(point) : std::nullopt; }
};

double Acquisition::bound(const VectorXd& place) const {
  const Belief belief = process_.predict(place);
  return belief.mean - beta_ * std::sqrt(belief.variance);
}

/// Places to start from: the most promising of many, drawn over the whole space and around the best results.
std::vector<VectorXd> Acquisition::screened_starts(Random& random) const {
  constexpr int kDraws = 512;
  constexpr int kKept = 4;   // of each kind of draw
  constexpr int kElite = 5;  // results to draw around
  constexpr double kReach = 0.1;

  const Samples& samples = process_.samples();
  const std::vector<Index> elite = lowest_rows(samples.targets, kElite);
  const auto anywhere = [&] { return random_point(space_, random); };
  const auto near_elite = [&] {
    VectorXd place = samples.inputs.row(elite[random.below(std::ssize(elite))]);
    for (double& coordinate : place) coordinate += kReach * random.normal();
    return point_at(space_, place);
  };

  std::vector<VectorXd> starts;
  const auto keep_best_of = [&](const auto& draw) {
    std::vector<VectorXd> places(kDraws);
    VectorXd bounds(kDraws);
    for (int i = 0; i < kDraws; ++i) {
      const Point point = draw();
      places[i] = place_of(space_, point);
      bounds[i] = history_.contains(point) ? kInfinity : bound(places[i]);
    }
    for (const Index row : lowest_rows(bounds, kKept)) starts.push_back(places[row]);
  };
  keep_best_of(anywhere);
  keep_best_of(near_elite);
  return starts;
}

/// Follows the bound's gradient. Unless `hold_levels`, stepped dimensions move as if they were continuous.
VectorXd Acquisition::descend(const VectorXd& start, bool hold_levels) const {
  constexpr int kEvaluations = 50;
  constexpr double kLeastVariance = 1e-12;  // the square root has no slope at 0
  const auto slope = [&](const VectorXd& place) {
    const BeliefWithGradients belief = process_.predict_with_gradients(place);
    const double deviation = std::sqrt(std::max(belief.variance, kLeastVariance));
    Slope result{belief.mean - beta_ * deviation,
                 belief.mean_gradient - beta_ * belief.variance_gradient / (2 * deviation)};
    for (Index j = 0; j < place.size(); ++j) {
      if (hold_levels && !space_[j].is_continuous()) result.gradient[j] = 0;
    }
    return result;
  };
  return minimise(slope, start, {VectorXd::Zero(start.size()), VectorXd::Ones(start.size())}, kEvaluations).place;
}

/// Whether a trial there would be worth its cost: a point that only differs from a known one in the fourth digit of a
/// continuous value is the same trial again.
bool Acquisition::is_new(const Point& point, const VectorXd& place) const {
  constexpr double kLeastGap = 1e-4;
  if (history_.contains(point)) return false;
  for (const auto& known : process_.samples().inputs.rowwise()) {
    Index j = 0;
    while (j < place.size() && std::abs(known[j] - place[j]) <= (space_[j].is_continuous() ? kLeastGap : 0)) ++j;
    if (j == place.size()) return false;
  }
  return true;
}

Acquisition::Candidate Acquisition::rate(Point point) const {
  const VectorXd place = place_of(space_, point);
  const double promise = is_new(point, place) ? bound(place) : kInfinity;
  return {std::move(point), promise};
}

/// Changes one level at a time for as long as that helps. This mends what rounding to the levels spoilt, steps off
/// known points, and is the only move along unordered choices, which have no gradient.
Acquisition::Candidate Acquisition::walk_levels(Candidate best) const {
  constexpr int kSweeps = 4;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    const double before = best.bound;
    for (int64_t j = 0; j < space_.size(); ++j) {
      if (space_[j].is_continuous()) continue;
      Point point = best.point;
      for (const int64_t level : other_levels(space_[j], space_[j].level_of(point[j]))) {
        point[j] = space_[j].value_at(level);
        best = std::min(best, rate(point));
      }
    }
    if (best.bound == before) break;
  }
  return best;
}

std::optional<Point> Acquisition::best_mixed(Random& random) const {
  Candidate best;
  for (const VectorXd& start : screened_starts(random)) {
    const Candidate rounded = rate(point_at(space_, descend(start, false)));
    const Candidate walked = walk_levels(std::min(rounded, rate(point_at(space_, start))));
    const Candidate polished = rate(point_at(space_, descend(place_of(space_, walked.point), true)));
    best = std::min({best, walked, polished});
  }
  return best.if_new();
}

std::optional<Point> Acquisition::best_rounded(Random& random) const {
  constexpr int kStarts = 50;
  Candidate lowest;  // rated before rounding, new or not
  for (int i = 0; i < kStarts; ++i) {
    VectorXd place(space_.size());
    for (double& coordinate : place) coordinate = random.uniform();
    place = descend(place, false);
    const Candidate found{point_at(space_, place), bound(place)};
    if (i == 0 || found < lowest) lowest = found;
  }
  // KerasTuner would run a known point again. The best new one takes its place.
  const Candidate rounded = rate(lowest.point);
  return rounded.if_new() ? rounded.point : best_mixed(random);
}

}  // namespace wattsplit::bayesopt
