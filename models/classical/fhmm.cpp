// A factorial hidden Markov model: the loads move independently, and the mains is their sum.

#include <algorithm>
#include <cmath>

#include "models/classical/baum_welch.h"
#include "models/classical/classical.h"
#include "models/classical/k_means.h"
#include "models/classical/parallel.h"
#include "models/classical/state_model.h"
#include "models/classical/viterbi.h"
#include "support/statistics.h"

namespace wattsplit::classical {
namespace {

constexpr int64_t kMaxJointStates = 1 << 16;
constexpr int64_t kBlockSteps = 2048;
constexpr int64_t kOverlapSteps = 512;  // On each side. Best paths from different starts merge well within this.
constexpr int64_t kFhmmClusteredReadings = 100'000;

// NILMTK's constants.
constexpr int kEmIterations = 10;
constexpr double kEmTolerance = 0.01;
constexpr double kAddedVariance = 1e-3;
constexpr float kJointVariance = 5;

class FactorialHmm final : public StateModel {
 public:
  FactorialHmm(const Json& settings, const Signature& signature)
      : StateModel(settings, signature,
                   {.nilmtk_states = 2, .states = 3, .residual_states = 8, .max_joint_states = kMaxJointStates}) {}

 private:
  Chain fit_as_nilmtk(std::span<const float> watts, int states, Random& random) const override {
    const std::vector<double> centres = k_means({watts.begin(), watts.end()}, states, kFhmmClusteredReadings, random);
    Moments moments;
    for (const float value : watts) moments.add(value);
    Chain chain =
        baum_welch(Chain::uniform(centres, moments.variance() + kAddedVariance), watts, kEmIterations, kEmTolerance);
    // NILMTK drops the variances that it learnt, and gives every joint state the same one.
    std::ranges::fill(chain.variances, kJointVariance / static_cast<float>(signature().targets.size()));
    return chain;
  }

  /// Blocks start at multiples of kBlockSteps since 1970, wherever the file starts and whichever rows are wanted.
  std::vector<int> decode(const JointStates& joint, const Inputs& inputs, const Rows& rows,
                          const Hardware& hardware) const override {
    const int64_t into_block = ((inputs.first_step + rows.begin) % kBlockSteps + kBlockSteps) % kBlockSteps;
    std::vector<int> path(rows.size());
    parallel_for_pieces({rows.begin - into_block, rows.end}, kBlockSteps, hardware, [&](const Rows& block) {
      const Rows context{std::max<int64_t>(block.begin - kOverlapSteps, 0),
                         std::min(block.begin + kBlockSteps + kOverlapSteps, inputs.steps)};
      std::vector<float> mains(context.size());
      for (int64_t i = 0; i < context.size(); ++i) mains[i] = inputs.at(context.begin + i, signature().mains);
      const std::vector<int> states = viterbi(joint, mains);
      for (int64_t row = std::max(block.begin, rows.begin); row < block.end; ++row) {
        path[row - rows.begin] = states[row - context.begin];
      }
    });
    return path;
  }
};

}  // namespace
}  // namespace wattsplit::classical

std::unique_ptr<wattsplit::Model> wattsplit::make_fhmm(const Json& settings, const Signature& signature) {
  return std::make_unique<classical::FactorialHmm>(settings, signature);
}
