#pragma once

// One regression tree (CART) for all targets together.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "models/classical/samples.h"

namespace wattsplit::classical {

/// A link to a node: a split's index, or else ~row (so, negative) for a leaf whose values are in that row of a table.
using Link = int32_t;

struct Split {
  int32_t feature;
  float threshold;
  std::array<Link, 2> children;  ///< For features up to the threshold, and above it. A child comes after its parent.
};

struct Tree {
  Link root = 0;
  std::vector<Split> splits;

  /// The table row of the leaf in which the features fall.
  int32_t leaf_of(const float* features) const {
    Link link = root;
    while (link >= 0) {
      const Split& split = splits[link];
      link = split.children[features[split.feature] > split.threshold];
    }
    return ~link;
  }
};

struct TreeLimits {
  int max_depth = 0;  ///< 0 for none.
  int min_leaf = 1;   ///< In distinct samples.
};

struct GrownTree {
  Tree tree;
  std::vector<float> leaves;  ///< [leaves, targets]
};

/// Each split is the one that most lowers the squared error, summed over the targets. Sample i counts weights[i] times.
/// A leaf with no reading of a target takes the mean of its nearest ancestor that has one, or failing that `fallback`.
/// `first_feature` decides between features that split equally well; vary it from tree to tree.
GrownTree grow_tree(const Samples& samples, std::span<const float> weights, std::span<const float> fallback,
                    const TreeLimits& limits, int first_feature);

}  // namespace wattsplit::classical
