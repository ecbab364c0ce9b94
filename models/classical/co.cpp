// Combinatorial optimisation: each step on its own gets the joint state that best explains the mains.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/classical/classical.h"
#include "models/classical/k_means.h"
#include "models/classical/parallel.h"
#include "models/classical/state_model.h"

namespace wattsplit::classical {
namespace {

constexpr int64_t kCoRowsPerJob = 1024;
constexpr int64_t kMostCoStates = 1 << 20;

// NILMTK's constants.
constexpr float kOnWatts = 10;
constexpr int64_t kLeastOnReadings = 20;
constexpr int64_t kCoClusteredReadings = 2000;
constexpr std::size_t kMostLoadsWithThreeStates = 12;

class CombinatorialOptimisation final : public StateModel {
 public:
  CombinatorialOptimisation(const Json& settings, const Signature& signature)
      : StateModel(settings, signature,
                   {.nilmtk_states = signature.targets.size() > kMostLoadsWithThreeStates ? 2 : 3,
                    .states = 3,
                    .residual_states = 8,
                    .max_joint_states = kMostCoStates}) {}

  std::optional<Reach> reach() const override { return Reach{}; }

 private:
  /// Off is 0 W; the other states are clusters of the readings at which the load is on, in whole watts.
  Chain fit_as_nilmtk(std::span<const float> watts, int states, Random& random) const override {
    std::vector<float> on;
    std::ranges::copy_if(watts, std::back_inserter(on), [](float value) { return value > kOnWatts; });
    if (std::ssize(on) < kLeastOnReadings) on.clear();
    std::vector<double> levels{0};
    for (const double centre : k_means(std::move(on), states - 1, kCoClusteredReadings, random)) {
      if (std::round(centre) > levels.back()) levels.push_back(std::round(centre));
    }
    return Chain::uniform(levels, 1);
  }

  std::vector<int> decode(const JointStates& joint, const Inputs& inputs, const Rows& rows,
                          const Hardware& hardware) const override {
    std::vector<int> path(rows.size());
    // Every job gets its own copy of `choose`, and so of any scratch space in it.
    const auto choose_all = [&](const auto& choose) {
      parallel_for_pieces(rows, kCoRowsPerJob, hardware, [&](const Rows& piece) {
        auto own = choose;
        for (int64_t row = piece.begin; row < piece.end; ++row) {
          path[row - rows.begin] = own(inputs.at(row, signature().mains));
        }
      });
    };

    if (is_nilmtk()) {  // The nearest sum.
      std::vector<int> order(joint.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [&](int state) { return joint.means()[state]; });
      std::vector<double> sums(order.size());
      std::ranges::transform(order, sums.begin(), [&](int state) { return joint.means()[state]; });
      choose_all([&](float mains) { return order[nearest_level(sums, mains)]; });
    } else {
      // The likeliest sum. With a remainder, many sums lie near any reading, and the nearest would be a matter of
      // chance.
      choose_all([&, scores = std::vector<float>()](float mains) mutable {
        scores = joint.log_start();
        joint.add_log_likelihood(mains, scores);
        return best_of(scores);
      });
    }
    return path;
  }
};

}  // namespace
}  // namespace wattsplit::classical

std::unique_ptr<wattsplit::Model> wattsplit::make_co(const Json& settings, const Signature& signature) {
  return std::make_unique<classical::CombinatorialOptimisation>(settings, signature);
}
