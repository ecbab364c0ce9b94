#pragma once

// A load as a Markov chain over a few states, and several loads together.

#include <span>
#include <vector>

#include "support/random.h"

namespace wattsplit::classical {

struct Chain {
  std::vector<float> means;        ///< Each state's power, in watts.
  std::vector<float> variances;    ///< In W².
  std::vector<float> start;        ///< Each state's probability when nothing is known of the step before.
  std::vector<float> transitions;  ///< [from, to] probabilities.

  int states() const { return static_cast<int>(means.size()); }

  /// A chain with these means and one variance, in which all starts and moves are equally likely.
  static Chain uniform(std::span<const double> means, double variance);
};

/// Clusters a load's readings (NaN in gaps, but not all NaN) into at most `states` states, and counts the rest.
Chain count_chain(std::span<const float> watts, int states, Random& random);

/// The logarithm of a probability, kept finite so that some path is always possible.
float log_of(float probability);

/// The index of the highest score; of equals, the first.
int best_of(std::span<const float> scores);

/// Every combination of the chains' states, numbered with the first chain as the most significant digit.
/// The loads add up, and so do their means and variances.
class JointStates {
 public:
  explicit JointStates(std::span<const Chain> chains);

  int size() const { return static_cast<int>(means_.size()); }
  std::span<const Chain> chains() const { return chains_; }
  std::span<const float> means() const { return means_; }
  const std::vector<float>& log_start() const { return log_start_; }

  int state_of(int joint, int chain) const { return joint / strides_[chain] % chains_[chain].states(); }

  /// Adds log p(mains | joint state), less a constant, to each joint state's score.
  void add_log_likelihood(float mains, std::span<float> scores) const;

  /// For each joint state, the sum over the chains of term(chain, that chain's state). Costs O(size()).
  template <class Term>
  void sum_over_chains(std::vector<float>& sums, const Term& term) const {
    sums.resize(strides_[0] * chains_[0].states());
    sums[0] = 0;
    for (int chain = static_cast<int>(chains_.size()) - 1; chain >= 0; --chain) {
      // The first `stride` sums cover the later chains. Each state makes a copy of them; state 0, in place, goes last.
      const int stride = strides_[chain];
      for (int state = chains_[chain].states() - 1; state >= 0; --state) {
        const float value = term(chain, state);
        for (int i = 0; i < stride; ++i) sums[state * stride + i] = sums[i] + value;
      }
    }
  }

 private:
  std::span<const Chain> chains_;
  std::vector<int> strides_;  ///< For each chain. The rest are for each joint state.
  std::vector<float> means_;
  std::vector<float> log_start_;
  std::vector<float> half_precisions_;  ///< 1 / 2σ²
  std::vector<float> log_deviations_;   ///< log σ
};

}  // namespace wattsplit::classical
