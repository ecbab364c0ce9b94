#include "models/classical/chain.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "models/classical/k_means.h"

namespace wattsplit::classical {
namespace {

constexpr int64_t kMaxClusteredReadings = 100'000;
constexpr double kLeastVariance = 1;  // W². A load that reads exactly 0 when off would otherwise have none.

/// On this scale standby and a 100 W motor differ enough to get a state each, even beside a 2 kW heater.
float signed_root(float watts) { return std::copysign(std::sqrt(std::abs(watts)), watts); }

}  // namespace

Chain Chain::uniform(std::span<const double> means, double variance) {
  const std::size_t states = means.size();
  const float share = 1.0f / static_cast<float>(states);
  return {{means.begin(), means.end()},
          std::vector(states, static_cast<float>(variance)),
          std::vector(states, share),
          std::vector(states * states, share)};
}

Chain count_chain(std::span<const float> watts, int states, Random& random) {
  std::vector<float> roots(watts.size());
  std::ranges::transform(watts, roots.begin(), signed_root);
  const std::vector<double> centres = k_means(std::move(roots), states, kMaxClusteredReadings, random);

  struct Tally {
    double count = 0;
    double sum = 0;
    double squares = 0;
    std::vector<double> moves;  ///< To each state. They start at one, so that a move never seen is still possible.
  };
  std::vector<Tally> tallies(centres.size(), {.moves = std::vector<double>(centres.size(), 1)});
  double readings = 0;
  Tally* previous = nullptr;
  for (const float value : watts) {
    if (std::isnan(value)) {
      previous = nullptr;
      continue;
    }
    const int state = nearest_level(centres, signed_root(value));
    if (previous) ++previous->moves[state];
    Tally& tally = tallies[state];
    ++tally.count;
    tally.sum += value;
    tally.squares += static_cast<double>(value) * value;
    ++readings;
    previous = &tally;
  }

  Chain chain;
  for (const Tally& tally : tallies) {
    const double count = std::max(tally.count, 1.0);
    const double mean = tally.sum / count;
    chain.means.push_back(static_cast<float>(mean));
    chain.variances.push_back(static_cast<float>(std::max(tally.squares / count - mean * mean, kLeastVariance)));
    chain.start.push_back(static_cast<float>(tally.count / readings));
    const double departures = std::accumulate(tally.moves.begin(), tally.moves.end(), 0.0);
    for (const double moves : tally.moves) chain.transitions.push_back(static_cast<float>(moves / departures));
  }
  return chain;
}

float log_of(float probability) { return std::log(std::max(probability, std::numeric_limits<float>::min())); }

int best_of(std::span<const float> scores) {
  return static_cast<int>(std::ranges::max_element(scores) - scores.begin());
}

JointStates::JointStates(std::span<const Chain> chains) : chains_(chains), strides_(chains.size(), 1) {
  for (std::size_t chain = chains.size() - 1; chain > 0; --chain) {
    strides_[chain - 1] = strides_[chain] * chains[chain].states();
  }
  sum_over_chains(means_, [&](int chain, int state) { return chains[chain].means[state]; });
  sum_over_chains(log_start_, [&](int chain, int state) { return log_of(chains[chain].start[state]); });
  std::vector<float> variances;
  sum_over_chains(variances, [&](int chain, int state) { return chains[chain].variances[state]; });
  for (const float variance : variances) {
    half_precisions_.push_back(0.5f / variance);
    log_deviations_.push_back(0.5f * std::log(variance));
  }
}

void JointStates::add_log_likelihood(float mains, std::span<float> scores) const {
  for (std::size_t joint = 0; joint < scores.size(); ++joint) {
    const float error = mains - means_[joint];
    scores[joint] -= error * error * half_precisions_[joint] + log_deviations_[joint];
  }
}

}  // namespace wattsplit::classical
