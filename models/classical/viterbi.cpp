// score[t][j] is the log-probability of the best path that ends in joint state j at step t:
//   score[t][j] = log p(mains[t] | j) + max over i of (score[t − 1][i] + Σ over chains c of log A_c[i_c, j_c]).
// Each term of the sum involves one digit of i, so the maximum can be taken one digit at a time.

#include "models/classical/viterbi.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace wattsplit::classical {
namespace {

using Scores = std::vector<float>;

class Trellis {
 public:
  Trellis(const JointStates& joint, std::span<const float> mains) : joint_(joint), mains_(mains) {
    for (const Chain& chain : joint.chains()) {
      std::ranges::transform(chain.transitions, std::back_inserter(log_moves_.emplace_back()), log_of);
    }
  }

  /// Turns the scores of step t − 1 into those of step t.
  void advance(Scores& scores, int t) {
    if (t == 0) {
      scores = joint_.log_start();
    } else {
      for (int chain = 0; chain < std::ssize(log_moves_); ++chain) move_leading_chain(scores, chain);
    }
    joint_.add_log_likelihood(mains_[t], scores);
    // Only differences matter, and near zero floats resolve them best.
    Eigen::Map<Eigen::ArrayXf> all(scores.data(), joint_.size());
    all -= all.maxCoeff();
  }

  /// The state, among those that `scores` rates, from which the best path into `next` comes.
  /// Finding it again costs O(J), far less than noting it for all J states on the way forward.
  int best_before(const Scores& scores, int next) {
    joint_.sum_over_chains(scratch_, [&](int chain, int from) {
      return log_moves_[chain][from * joint_.chains()[chain].states() + joint_.state_of(next, chain)];
    });
    for (int joint = 0; joint < joint_.size(); ++joint) scratch_[joint] += scores[joint];
    return best_of(scratch_);
  }

 private:
  /// Maximises over the most significant digit, which is `chain`'s, and makes it the least significant:
  /// [from, rest] becomes [rest, to]. So every chain gets long contiguous rows, and after the last all are in place.
  void move_leading_chain(Scores& scores, int chain) {
    const int states = joint_.chains()[chain].states();
    const int rest = joint_.size() / states;
    const std::vector<float>& log_moves = log_moves_[chain];
    scratch_.resize(scores.size());
    best_.resize(scores.size());
    const auto row = [&](Scores& table, int state) { return Eigen::Map<Eigen::ArrayXf>(&table[state * rest], rest); };
    for (int to = 0; to < states; ++to) {
      auto best = row(best_, 0);
      best = row(scores, 0) + log_moves[to];
      for (int from = 1; from < states; ++from) best = best.max(row(scores, from) + log_moves[from * states + to]);
      for (int i = 0; i < rest; ++i) scratch_[i * states + to] = best[i];
    }
    scores.swap(scratch_);
  }

  const JointStates& joint_;
  std::span<const float> mains_;
  std::vector<std::vector<float>> log_moves_;  ///< For each chain, [from, to].
  Scores scratch_;
  Scores best_;
};

}  // namespace

std::vector<int> viterbi(const JointStates& joint, std::span<const float> mains) {
  const int steps = static_cast<int>(mains.size());
  if (steps == 0) return {};
  Trellis trellis(joint, mains);

  // Going forward, keep the scores at the start of each stretch of √T steps. Going back, work the others out again.
  const int stretch = static_cast<int>(std::ceil(std::sqrt(steps)));
  std::vector<Scores> checkpoints;
  Scores scores;
  for (int t = 0; t < steps; ++t) {
    trellis.advance(scores, t);
    if (t % stretch == 0) checkpoints.push_back(scores);
  }

  std::vector<int> path(steps);
  std::vector<Scores> history(stretch);
  for (; !checkpoints.empty(); checkpoints.pop_back()) {
    const int begin = static_cast<int>(checkpoints.size() - 1) * stretch;
    const int end = std::min(begin + stretch, steps);
    history[0] = checkpoints.back();
    for (int t = begin + 1; t < end; ++t) trellis.advance(history[t - begin] = history[t - begin - 1], t);
    for (int t = end - 1; t >= begin; --t) {
      const Scores& now = history[t - begin];
      path[t] = t == steps - 1 ? best_of(now) : trellis.best_before(now, path[t + 1]);
    }
  }
  return path;
}

}  // namespace wattsplit::classical
