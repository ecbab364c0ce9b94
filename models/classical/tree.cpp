// The samples are sorted by each feature once, at the root. A node owns the same range of every sorted list, and a
// split partitions those ranges stably, so they stay sorted: a level of the tree costs O(samples · features · targets).

#include "models/classical/tree.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

namespace wattsplit::classical {
namespace {

struct Entry {
  float value;
  int32_t sample;
};

/// A node that is still to be grown. A stack of them replaces recursion, as a tree can be as deep as it has samples.
struct Node {
  int32_t begin = 0;
  int32_t end = 0;
  int depth = 0;
  int32_t parent = -1;
  int side = 0;
};

struct Cut {
  int feature;
  int32_t middle;  ///< The right child's first place in the feature's list.
};

/// A target's weighted sum and weight, over the samples that have a reading of it.
struct Total {
  double sum = 0;
  double weight = 0;
};

class Grower {
 public:
  Grower(const Samples& samples, std::span<const float> weights, std::span<const float> fallback,
         const TreeLimits& limits, int first_feature)
      : targets_(samples.targets),
        weights_(weights),
        fallback_(fallback),
        limits_(limits),
        first_feature_(first_feature),
        sorted_(samples.features.channels, std::vector<Entry>(targets_.steps)),
        goes_left_(targets_.steps),
        right_part_(targets_.steps),
        gains_(targets_.steps),
        totals_(targets_.channels) {
    for (int feature = 0; feature < std::ssize(sorted_); ++feature) {
      for (int32_t i = 0; i < targets_.steps; ++i) sorted_[feature][i] = {samples.features.at(i, feature), i};
      std::ranges::stable_sort(sorted_[feature], {}, &Entry::value);
    }
  }

  GrownTree grow() {
    GrownTree grown;
    std::vector<Split>& splits = grown.tree.splits;
    std::vector<Node> pending{{.end = static_cast<int32_t>(targets_.steps)}};
    while (!pending.empty()) {
      const Node node = pending.back();
      pending.pop_back();
      const std::span<const float> means = measure(node);
      Link link = 0;
      if (const std::optional<Cut> cut = best_cut(node)) {
        link = static_cast<Link>(splits.size());
        splits.push_back({cut->feature, threshold_of(*cut), {}});
        partition(node, *cut);
        pending.push_back({cut->middle, node.end, node.depth + 1, link, 1});
        pending.push_back({node.begin, cut->middle, node.depth + 1, link, 0});
      } else {
        link = ~static_cast<Link>(grown.leaves.size() / means.size());
        grown.leaves.insert(grown.leaves.end(), means.begin(), means.end());
      }
      (node.parent < 0 ? grown.tree.root : splits[node.parent].children[node.side]) = link;
    }
    splits.shrink_to_fit();
    return grown;
  }

 private:
  void add(Total& total, int32_t sample, int target) const {
    if (const float watts = targets_.at(sample, target); !std::isnan(watts)) {
      total.sum += static_cast<double>(weights_[sample]) * watts;
      total.weight += weights_[sample];
    }
  }

  /// Sets the node's totals and its varying targets, and returns its means.
  std::span<const float> measure(const Node& node) {
    const int count = targets_.channels;
    path_means_.resize((node.depth + 1) * count);
    float* means = &path_means_[node.depth * count];
    const float* inherited = node.depth == 0 ? fallback_.data() : means - count;
    varying_.clear();
    for (int target = 0; target < count; ++target) {
      Total total;
      float low = std::numeric_limits<float>::infinity();
      float high = -low;
      for (int32_t i = node.begin; i < node.end; ++i) {
        const int32_t sample = sorted_[0][i].sample;
        add(total, sample, target);
        low = std::min(low, targets_.at(sample, target));  // With NaN second, min and max return the first.
        high = std::max(high, targets_.at(sample, target));
      }
      totals_[target] = total;
      means[target] = total.weight > 0 ? static_cast<float>(total.sum / total.weight) : inherited[target];
      if (low < high) varying_.push_back(target);
    }
    return {means, means + count};
  }

  /// Adds to gains_[i] what one target's squared error falls by if the right child starts at place i. With sums S and
  /// weights W, that is (S_left − W_left · mean)² · W / (W_left · W_right).
  void add_gains(const Node& node, const std::vector<Entry>& list, int target) {
    const Total whole = totals_[target];
    const double mean = whole.sum / whole.weight;
    Total left;
    for (int32_t i = node.begin + 1; i < node.end; ++i) {
      add(left, list[i - 1].sample, target);
      const double excess = left.sum - left.weight * mean;
      const double product = left.weight * (whole.weight - left.weight);
      if (product > 0) gains_[i] += excess * excess * whole.weight / product;
    }
  }

  /// Targets that are constant in the node gain nothing and are skipped; most appliances are off in most nodes.
  std::optional<Cut> best_cut(const Node& node) {
    const bool too_deep = limits_.max_depth > 0 && node.depth >= limits_.max_depth;
    if (too_deep || varying_.empty() || (node.end - node.begin) / 2 < limits_.min_leaf) return std::nullopt;
    std::optional<Cut> best;
    double best_gain = -1;
    const int features = static_cast<int>(sorted_.size());
    // Small nodes are full of ties. Starting one feature later at each node keeps them from all going one way.
    first_feature_ = (first_feature_ + 1) % features;
    for (int turn = 0; turn < features; ++turn) {
      const int feature = (first_feature_ + turn) % features;
      const std::vector<Entry>& list = sorted_[feature];
      if (list[node.begin].value == list[node.end - 1].value) continue;
      std::fill(gains_.begin() + node.begin, gains_.begin() + node.end, 0);
      for (const int target : varying_) add_gains(node, list, target);
      for (int32_t middle = node.begin + limits_.min_leaf; middle <= node.end - limits_.min_leaf; ++middle) {
        if (gains_[middle] > best_gain && list[middle - 1].value < list[middle].value) {
          best_gain = gains_[middle];
          best = Cut{feature, middle};
        }
      }
    }
    return best;
  }

  float threshold_of(const Cut& cut) const {
    const float below = sorted_[cut.feature][cut.middle - 1].value;
    const float above = sorted_[cut.feature][cut.middle].value;
    const float halfway = std::midpoint(below, above);
    return halfway < above ? halfway : below;  // Between adjacent floats it may round up.
  }

  void partition(const Node& node, const Cut& cut) {
    for (int32_t i = node.begin; i < node.end; ++i) goes_left_[sorted_[cut.feature][i].sample] = i < cut.middle;
    for (int feature = 0; feature < std::ssize(sorted_); ++feature) {
      if (feature == cut.feature) continue;
      std::vector<Entry>& list = sorted_[feature];
      int32_t left = node.begin;
      int32_t right = 0;
      for (int32_t i = node.begin; i < node.end; ++i) {
        // Write to both sides and advance one: a branch here could not be predicted.
        const Entry entry = list[i];
        list[left] = right_part_[right] = entry;
        left += goes_left_[entry.sample];
        right += 1 - goes_left_[entry.sample];
      }
      std::copy_n(right_part_.begin(), right, list.begin() + left);
    }
  }

  const StepMatrix& targets_;
  std::span<const float> weights_;
  std::span<const float> fallback_;
  TreeLimits limits_;
  int first_feature_;

  std::vector<std::vector<Entry>> sorted_;  ///< [features][samples]
  std::vector<uint8_t> goes_left_;          ///< For each sample.
  std::vector<Entry> right_part_;
  std::vector<double> gains_;      ///< For each place in a list.
  std::vector<Total> totals_;      ///< For each target, in the node at hand.
  std::vector<int> varying_;       ///< The targets that are not constant in it.
  std::vector<float> path_means_;  ///< [depth + 1, targets], from the root down to it.
};

}  // namespace

GrownTree grow_tree(const Samples& samples, std::span<const float> weights, std::span<const float> fallback,
                    const TreeLimits& limits, int first_feature) {
  return Grower(samples, weights, fallback, limits, first_feature).grow();
}

}  // namespace wattsplit::classical
