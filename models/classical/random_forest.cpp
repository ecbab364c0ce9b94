// A random forest: the mean of trees that are each grown on a bootstrap sample, with every feature tried at each split.

#include <algorithm>
#include <cmath>
#include <string>
#include <unordered_map>

#include "models/classical/classical.h"
#include "models/classical/parallel.h"
#include "models/classical/stored.h"
#include "models/classical/tree.h"
#include "support/json.h"
#include "support/random.h"
#include "support/statistics.h"

namespace wattsplit::classical {
namespace {

constexpr int64_t kRowsPerJob = 4096;  // Enough for a tree to be worth bringing into the cache.
constexpr int kTreesPerThread = 4;     // In a round of growing.
constexpr int64_t kStoredSplitSize = 4;

/// The distinct leaves of all trees. A full-grown leaf mostly holds one step's readings, so the trees share most.
class LeafTable {
 public:
  explicit LeafTable(int targets) : table_(0, targets) {}

  /// Moves a tree's leaves into the table, and returns the tree with links to their rows.
  Tree adopt(GrownTree grown) {
    const auto relink = [&](Link& link) {
      if (link < 0) link = ~row_of(&grown.leaves[static_cast<int64_t>(~link) * table_.channels]);
    };
    relink(grown.tree.root);
    for (Split& split : grown.tree.splits) std::ranges::for_each(split.children, relink);
    return std::move(grown.tree);
  }

  StepMatrix release() { return std::move(table_); }

 private:
  int32_t row_of(const float* leaf) {
    bytes_.assign(reinterpret_cast<const char*>(leaf), table_.channels * sizeof(float));
    const auto [entry, is_new] = rows_.try_emplace(bytes_, table_.steps);
    if (is_new) {
      table_.values.insert(table_.values.end(), leaf, leaf + table_.channels);
      if (++table_.steps > kLargestStoredIndex) {
        throw InputError(
            "the forest has more than {} distinct leaves; lower 'trees' or 'max_samples', or raise "
            "'min_leaf'",
            kLargestStoredIndex);
      }
    }
    return entry->second;
  }

  StepMatrix table_;
  std::unordered_map<std::string, int32_t> rows_;  ///< By the leaf's bytes.
  std::string bytes_;
};

std::vector<float> mean_targets(std::span<const Record> records, std::span<const StepIndex> steps) {
  std::vector<float> means(records[0].targets.channels);
  for (int target = 0; target < std::ssize(means); ++target) {
    RunningMean watts;
    for (const auto [record, row] : steps) watts.add(records[record].targets.at(row, target));
    means[target] = static_cast<float>(watts.mean());
  }
  return means;
}

std::string name_of_tree(int index) { return fmt::format("tree.{}", index); }

class RandomForest final : public Model {
 public:
  RandomForest(const Json& settings, const Signature& signature)
      : signature_(signature),
        features_(signature, settings.at("window")),
        tree_count_(settings.at("trees")),
        max_samples_(std::min(settings.at("max_samples").get<int64_t>(), kLargestStoredIndex)),
        limits_{settings.at("max_depth"), settings.at("min_leaf")} {}

  FitReport fit(std::span<const Record> records, const Hardware& hardware, const FitOptions& options) override {
    const std::vector<StepIndex> steps = training_steps(records, signature_);
    const std::vector<float> means = mean_targets(records, steps);
    LeafTable leaves(static_cast<int>(means.size()));
    trees_.clear();
    // Trees grow in rounds, so that few hold leaves of their own at once. They join the table in order, so that its
    // rows do not depend on the threads.
    const int round = kTreesPerThread * std::max(hardware.threads, 1);
    for (int first = 0; first < tree_count_; first += round) {
      std::vector<GrownTree> grown(std::min(round, tree_count_ - first));
      parallel_for(std::ssize(grown), hardware,
                   [&](int64_t i) { grown[i] = grow(records, steps, means, Random(options.seed, first + i)); });
      for (GrownTree& tree : grown) trees_.push_back(leaves.adopt(std::move(tree)));
    }
    leaves_ = leaves.release();
    return {};
  }

  StepMatrix predict(const Inputs& inputs, const Rows& rows, const Hardware& hardware) const override {
    const int targets = leaves_.channels;
    StepMatrix watts(rows.size(), targets);
    parallel_for_pieces(rows, kRowsPerJob, hardware, [&](const Rows& piece) {
      StepMatrix features = features_.of(inputs, piece);
      std::vector<double> sums(piece.size() * targets);
      for (const Tree& tree : trees_) {
        for (int64_t i = 0; i < piece.size(); ++i) {
          const int32_t leaf = tree.leaf_of(&features.at(i, 0));
          for (int target = 0; target < targets; ++target) sums[i * targets + target] += leaves_.at(leaf, target);
        }
      }
      std::ranges::transform(sums, &watts.at(piece.begin - rows.begin, 0),
                             [&](double sum) { return static_cast<float>(std::max(0.0, sum / tree_count_)); });
    });
    return watts;
  }

  std::optional<Reach> reach() const override { return features_.reach(); }

  Arrays save() const override {
    Arrays arrays;
    arrays["leaves"] = {{leaves_.steps, leaves_.channels}, leaves_.values};
    Array& roots = arrays["roots"] = {{tree_count_}};
    for (int index = 0; index < std::ssize(trees_); ++index) {
      const Tree& tree = trees_[index];
      roots.values.push_back(static_cast<float>(tree.root));
      Array& stored = arrays[name_of_tree(index)] = {{std::ssize(tree.splits), kStoredSplitSize}};
      stored.values.reserve(tree.splits.size() * kStoredSplitSize);
      for (const auto& [feature, threshold, children] : tree.splits) {
        stored.values.insert(stored.values.end(), {static_cast<float>(feature), threshold,
                                                   static_cast<float>(children[0]), static_cast<float>(children[1])});
      }
    }
    return arrays;
  }

  void load(const Arrays& arrays) override {
    const int targets = static_cast<int>(signature_.targets.size());
    const Array& leaves = find_finite(arrays, "leaves", {-1, targets});
    const Array& roots = find_array(arrays, "roots", {tree_count_});
    leaves_ = StepMatrix(leaves.shape[0], targets);
    leaves_.values = leaves.values;
    trees_.clear();
    for (int index = 0; index < tree_count_; ++index) {
      trees_.push_back(load_tree(arrays, name_of_tree(index), roots.values[index]));
    }
  }

 private:
  /// Draws steps with replacement. One that is drawn several times becomes one sample with that weight.
  GrownTree grow(std::span<const Record> records, std::span<const StepIndex> steps, std::span<const float> means,
                 Random random) const {
    std::vector<float> weights(steps.size());
    for (int64_t draw = std::min(std::ssize(steps), max_samples_); draw > 0; --draw) {
      ++weights[random.below(std::ssize(steps))];
    }
    std::vector<StepIndex> drawn;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (weights[i] > 0) drawn.push_back(steps[i]);
    }
    std::erase(weights, 0.0f);
    return grow_tree(gather_samples(records, drawn, features_), weights, means, limits_,
                     static_cast<int>(random.below(features_.size())));
  }

  Tree load_tree(const Arrays& arrays, const std::string& name, float root) const {
    const Array& stored = find_array(arrays, name, {-1, kStoredSplitSize});
    const int64_t splits = stored.shape[0];
    // Links to splits must lead forward, or a walk might never end.
    const auto to_link = [&](float value, int64_t parent) {
      return value < 0 ? to_index(value, -leaves_.steps, 0, name) : to_index(value, parent + 1, splits, name);
    };
    Tree tree{to_link(root, -1)};
    tree.splits.reserve(splits);
    for (int64_t i = 0; i < splits; ++i) {
      const float* row = &stored.values[i * kStoredSplitSize];
      if (!std::isfinite(row[1])) throw InputError("the array '{}' holds a threshold that is not finite", name);
      tree.splits.push_back(
          {to_index(row[0], 0, features_.size(), name), row[1], {to_link(row[2], i), to_link(row[3], i)}});
    }
    return tree;
  }

  Signature signature_;
  Features features_;
  int tree_count_;
  int64_t max_samples_;
  TreeLimits limits_;
  std::vector<Tree> trees_;
  StepMatrix leaves_;  ///< [distinct leaves, targets]
};

}  // namespace
}  // namespace wattsplit::classical

std::unique_ptr<wattsplit::Model> wattsplit::make_random_forest(const Json& settings, const Signature& signature) {
  return std::make_unique<classical::RandomForest>(settings, signature);
}
