#include "experiments/tune/pruning.h"

#include <algorithm>

namespace wattsplit::experiments {

std::vector<Hurdle> hurdles_from(std::span<const Trial> earlier, int first_epoch) {
  constexpr std::size_t kFewestToGoBy = 3;
  std::vector<Hurdle> hurdles;
  for (int epoch = first_epoch;; epoch *= 2) {
    std::vector<float> lowest;
    bool reached = false;
    for (const Trial& trial : earlier) {
      // A training that fell at a lower hurdle is left out, so each hurdle halves those that are still running.
      const bool ended = std::ssize(trial.curve) < epoch;
      if (trial.curve.empty() || (ended && trial.status == "stopped")) continue;
      lowest.push_back(std::ranges::min(std::span(trial.curve).first(ended ? trial.curve.size() : epoch)));
      reached = reached || !ended;
    }
    if (lowest.size() < kFewestToGoBy || !reached) return hurdles;
    std::ranges::sort(lowest);
    hurdles.push_back({epoch, lowest[lowest.size() / 2]});
  }
}

bool deserves_repeats(double score, std::span<const Trial> earlier) {
  const auto better = std::ranges::count_if(
      earlier, [&](const Trial& trial) { return !trial.scores.empty() && trial.scores[0] < score; });
  return 4 * better <= std::ssize(earlier);
}

}  // namespace wattsplit::experiments
