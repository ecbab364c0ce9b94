#include "bayesopt/search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "bayesopt/acquisition.h"
#include "bayesopt/sampling.h"
#include "bayesopt/surrogate.h"
#include "support/error.h"
#include "support/random.h"

namespace wattsplit::bayesopt {
namespace {

constexpr double kFailure = std::numeric_limits<double>::infinity();
constexpr double kMaxBeta = 1000;
constexpr int kMaxInitialTrials = 10000;

/// The settings, checked, with the method's own in place of those left unset.
Settings completed(const Settings& settings) {
  const bool is_kerastuner = settings.method == Method::kerastuner;
  const double beta = settings.beta.value_or(is_kerastuner ? 2.6 : 2.0);
  const int initial_trials = settings.initial_trials.value_or(is_kerastuner ? 2 : 10);
  if (std::isnan(beta) || beta < 0 || beta > kMaxBeta)
    throw InputError("beta must be from 0 to {}, not {}", kMaxBeta, beta);
  if (initial_trials < 1 || initial_trials > kMaxInitialTrials) {
    throw InputError("the initial trials must number from 1 to {}, not {}", kMaxInitialTrials, initial_trials);
  }
  return {settings.method, settings.seed, beta, initial_trials};
}

/// KerasTuner lays every choice along a line, in the order listed. The points stay the same: they are indices.
Space with_choices_in_line(const Space& space) {
  std::vector<Dimension> dimensions = space.dimensions();
  for (Dimension& dimension : dimensions) {
    if (!dimension.is_choice()) continue;
    dimension = Dimension::stepped(dimension.name(), 0, static_cast<double>(dimension.levels() - 1), 1);
  }
  return Space(std::move(dimensions));
}

/// The first point of the seed's Latin hypercube that the history lacks.
std::optional<Point> initial_point(const Space& space, const Settings& settings, const History& history) {
  Random random(settings.seed);
  for (const Point& point : latin_hypercube(space, *settings.initial_trials, random)) {
    if (!history.contains(point)) return point;
  }
  return {};
}

/// A model needs a score, and a different result to compare it with.
bool has_contrast(const History& history) {
  return std::ranges::any_of(history.scores,
                             [&](const auto& result) { return result.second != history.scores.begin()->second; });
}

/// The method's proposal, or nothing where it leaves the choice to chance.
std::optional<Point> propose(const Space& space, const Settings& settings, const History& history, Random& random) {
  if (settings.method == Method::random) return {};
  const bool is_kerastuner = settings.method == Method::kerastuner;
  if (history.size() < *settings.initial_trials) {
    return is_kerastuner ? std::nullopt : initial_point(space, settings, history);
  }
  if (!has_contrast(history)) return {};

  const Space modelled = is_kerastuner ? with_choices_in_line(space) : space;
  const GaussianProcess process = fit_surrogate(modelled, history, settings.method, random);
  const Acquisition acquisition(modelled, history, process, *settings.beta);
  return is_kerastuner ? acquisition.best_rounded(random) : acquisition.best_mixed(random);
}

}  // namespace

Search::Search(Space space, Settings settings) : space_(std::move(space)), settings_(completed(settings)) {}

std::optional<Point> Search::ask() {
  if (space_.point_count() == history_.size()) return {};
  // Each proposal has a stream of its own, so no state is carried from one to the next. Stream 0 is the hypercube's.
  Random random(settings_.seed, history_.size() + 1);
  std::optional<Point> point = propose(space_, settings_, history_, random);
  if (!point) point = random_new_point(space_, history_, random);
  history_.pending.insert(*point);
  return point;
}

void Search::tell(const Point& point, double score) {
  const Point known = space_.checked(point);
  history_.pending.erase(known);
  history_.scores[known] = std::isfinite(score) ? score : kFailure;
}

void Search::tell_failure(const Point& point) { tell(point, kFailure); }

void Search::mark_pending(const Point& point) {
  Point known = space_.checked(point);
  if (!history_.contains(known)) history_.pending.insert(std::move(known));
}

std::optional<Observation> Search::best() const {
  const auto lowest = std::ranges::min_element(history_.scores, {}, [](const auto& result) { return result.second; });
  if (lowest == history_.scores.end() || lowest->second == kFailure) return {};
  return Observation{lowest->first, lowest->second};
}

}  // namespace wattsplit::bayesopt
