#include "bayesopt/surrogate.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "bayesopt/fit.h"
#include "bayesopt/scores.h"

namespace wattsplit::bayesopt {
namespace {

using Eigen::Index;
using Eigen::VectorXd;

/// Far from all results the process expects its prior mean, 0. The results crowd where scores are good, so their mean
/// would flatter the unknown, and draw the search to the corners. Targets are lowered by this many standard deviations.
constexpr double kPessimism = 1.2;

/// All results if they are few. Otherwise the best fill half of the room, and a random draw of the others the rest.
std::vector<Observation> modelled_results(const History& history, Random& random) {
  std::vector<Observation> results;
  results.reserve(history.scores.size());
  for (const auto& [point, score] : history.scores) results.push_back({point, score});
  if (std::ssize(results) <= kMaxModelled) return results;

  std::ranges::stable_sort(results, {}, &Observation::score);
  std::vector<Observation> others(results.begin() + kMaxModelled / 2, results.end());
  random.shuffle(others);
  std::ranges::move(others, results.begin() + kMaxModelled / 2);
  results.resize(kMaxModelled);
  return results;
}

/// The samples' targets are still raw scores.
Samples samples_of(const Space& space, const std::vector<Observation>& results) {
  Samples samples{Eigen::MatrixXd(results.size(), space.size()), VectorXd(results.size())};
  for (Index row = 0; row < std::ssize(results); ++row) {
    samples.inputs.row(row) = place_of(space, results[row].point);
    samples.targets[row] = results[row].score;
  }
  for (const Dimension& dimension : space.dimensions()) samples.is_ordered.push_back(dimension.is_ordered());
  return samples;
}

/// Pretends that each pending point has come back as the process expects, but no better than the best result so far.
/// That takes both the doubt and the promise from its surroundings, so the next proposal goes elsewhere.
void assume_pending(GaussianProcess& process, const Space& space, const History& history, Random& random) {
  std::vector<Point> pending(history.pending.begin(), history.pending.end());
  if (pending.empty()) return;
  if (std::ssize(pending) > kMaxModelled) {
    random.shuffle(pending);
    pending.resize(kMaxModelled);
  }
  double best_mean = std::numeric_limits<double>::infinity();
  for (const auto& input : process.samples().inputs.rowwise())
    best_mean = std::min(best_mean, process.predict(input).mean);

  const GaussianProcess told = process;
  for (const Point& point : pending) {
    const VectorXd place = place_of(space, point);
    const Belief belief = told.predict(place);
    process.assume(place, std::max(belief.mean, best_mean));
  }
}

}  // namespace

VectorXd place_of(const Space& space, const Point& point) {
  return VectorXd::Map(space.to_unit(point).data(), space.size());
}

Point point_at(const Space& space, const VectorXd& place) { return space.from_unit({place.begin(), place.end()}); }

GaussianProcess fit_surrogate(const Space& space, const History& history, Method method, Random& random) {
  Samples samples = samples_of(space, modelled_results(history, random));
  const bool is_kerastuner = method == Method::kerastuner;
  samples.targets =
      is_kerastuner ? standardised(samples.targets) : VectorXd(tamed(samples.targets).array() - kPessimism);
  GaussianProcess process(samples, is_kerastuner ? fit_one_length(samples, random) : fit_all(samples));
  assume_pending(process, space, history, random);
  return process;
}

}  // namespace wattsplit::bayesopt
