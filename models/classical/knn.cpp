// k nearest neighbours, found exactly in one k-d tree for all targets.

#include <algorithm>
#include <cmath>
#include <limits>
#include <nanoflann.hpp>

#include "models/classical/classical.h"
#include "models/classical/parallel.h"
#include "models/classical/samples.h"
#include "models/classical/stored.h"
#include "support/json.h"
#include "support/statistics.h"

namespace wattsplit::classical {
namespace {

constexpr int kLeafSize = 24;
constexpr int64_t kQueriesPerJob = 512;

/// A matrix's rows, as nanoflann wants to see them.
struct Points {
  const StepMatrix* matrix;

  std::size_t kdtree_get_point_count() const { return matrix->steps; }
  float kdtree_get_pt(uint32_t row, std::size_t column) const { return matrix->at(row, static_cast<int>(column)); }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

using KdTree = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Points>, Points>;

/// Collects, during a search, each target's k nearest steps among those that have a reading of it.
class Neighbours {
 public:
  using DistanceType = float;

  Neighbours(const StepMatrix& targets, int k) : targets_(targets), k_(k), found_(targets.channels * k) {}

  void clear() {
    std::ranges::fill(found_, Neighbour{});
    radius_ = kFar;
  }

  float mean(int target) const {
    double sum = 0;
    for (int i = 0; i < k_; ++i) sum += found_[target * k_ + i].watts;
    return static_cast<float>(sum / k_);
  }

  // NOLINTBEGIN(readability-identifier-naming): nanoflann calls these.
  /// Returns whether to search on: nothing beats k exact matches, and a flat record has thousands.
  bool addPoint(float distance, uint32_t row) {
    radius_ = 0;
    for (int target = 0; target < targets_.channels; ++target) {
      Neighbour* nearest = &found_[target * k_];
      const float watts = targets_.at(row, target);
      if (int slot = k_ - 1; distance < nearest[slot].distance && !std::isnan(watts)) {
        for (; slot > 0 && distance < nearest[slot - 1].distance; --slot) nearest[slot] = nearest[slot - 1];
        nearest[slot] = {distance, watts};
      }
      radius_ = std::max(radius_, nearest[k_ - 1].distance);
    }
    return radius_ > 0;
  }
  float worstDist() const { return radius_; }
  // NOLINTEND(readability-identifier-naming)
  void sort() {}  // Later versions of nanoflann ask for this; each list is already in order.
  bool full() const { return radius_ < kFar; }

 private:
  static constexpr float kFar = std::numeric_limits<float>::max();

  struct Neighbour {
    float distance = kFar;  ///< Squared.
    float watts = 0;
  };

  const StepMatrix& targets_;
  int k_;
  std::vector<Neighbour> found_;  ///< [targets, k], nearest first.
  float radius_ = kFar;           ///< No step farther than this matters to any target.
};

double standard_deviation(const StepMatrix& matrix, int column) {
  Moments moments;
  for (int64_t row = 0; row < matrix.steps; ++row) moments.add(matrix.at(row, column));
  return moments.deviation();
}

class Knn final : public Model {
 public:
  Knn(const Json& settings, const Signature& signature)
      : signature_(signature), features_(signature, settings.at("window")), neighbours_(settings.at("neighbours")) {}
  Knn(const Knn&) = delete;  // The tree points into the samples.
  Knn& operator=(const Knn&) = delete;

  FitReport fit(std::span<const Record> records, const Hardware& /*hardware*/, const FitOptions& /*options*/) override {
    samples_ = gather_samples(records, training_steps(records, signature_), features_);
    choose_scales();
    apply_scales(samples_.features);
    build_tree();
    return {};
  }

  StepMatrix predict(const Inputs& inputs, const Rows& rows, const Hardware& hardware) const override {
    StepMatrix watts(rows.size(), samples_.targets.channels);
    parallel_for_pieces(rows, kQueriesPerJob, hardware, [&](const Rows& piece) {
      StepMatrix queries = features_.of(inputs, piece);
      apply_scales(queries);
      Neighbours neighbours(samples_.targets, neighbours_);
      for (int64_t i = 0; i < piece.size(); ++i) {
        neighbours.clear();
        tree_->findNeighbors(neighbours, &queries.at(i, 0), {});
        for (int target = 0; target < watts.channels; ++target) {
          watts.at(piece.begin - rows.begin + i, target) = std::max(0.0f, neighbours.mean(target));
        }
      }
    });
    return watts;
  }

  std::optional<Reach> reach() const override { return features_.reach(); }

  Arrays save() const override {
    Arrays arrays;
    arrays["scales"] = {{features_.size()}, scales_};
    arrays["features"] = {{samples_.features.steps, features_.size()}, samples_.features.values};
    arrays["targets"] = {{samples_.targets.steps, samples_.targets.channels}, samples_.targets.values};
    return arrays;
  }

  void load(const Arrays& arrays) override {
    const Array& features = find_finite(arrays, "features", {-1, features_.size()});
    const int64_t steps = features.shape[0];
    const int target_count = static_cast<int>(signature_.targets.size());
    const Array& targets = find_array(arrays, "targets", {steps, target_count});
    if (std::ranges::any_of(targets.values, [](float watts) { return std::isinf(watts); })) {
      throw InputError("the array 'targets' holds an infinity");
    }
    scales_ = find_finite(arrays, "scales", {features_.size()}).values;
    samples_ = {StepMatrix(steps, features_.size()), StepMatrix(steps, target_count)};
    samples_.features.values = features.values;
    samples_.targets.values = targets.values;
    build_tree();
  }

 private:
  /// Distances are in watts. A standard deviation of any other measure, and a change of an indicator from 0 to 1, each
  /// count as much as a standard deviation of the mains.
  void choose_scales() {
    double mains = 0;
    for (int feature = 0; feature < features_.size(); ++feature) {
      const auto [channel, offset] = features_.tap(feature);
      if (channel == signature_.mains && offset == 0) mains = standard_deviation(samples_.features, feature);
    }
    if (mains == 0) mains = 1;
    scales_.assign(features_.size(), 1);
    for (int feature = 0; feature < features_.size(); ++feature) {
      const Signature::Kind kind = signature_.inputs[features_.tap(feature).channel];
      if (kind == Signature::Kind::power) continue;
      const double unit = kind == Signature::Kind::measure ? standard_deviation(samples_.features, feature) : 1;
      scales_[feature] = unit > 0 ? static_cast<float>(mains / unit) : 0;
    }
  }

  void apply_scales(StepMatrix& features) const {
    for (int64_t row = 0; row < features.steps; ++row) {
      for (int feature = 0; feature < features.channels; ++feature) features.at(row, feature) *= scales_[feature];
    }
  }

  void build_tree() {
    for (int target = 0; target < samples_.targets.channels; ++target) {
      int64_t readings = 0;
      for (int64_t row = 0; row < samples_.targets.steps; ++row) {
        readings += !std::isnan(samples_.targets.at(row, target));
      }
      if (readings < neighbours_) {
        throw InputError("'{}' has {} readings in the training part, too few for {} neighbours",
                         signature_.targets[target], readings, neighbours_);
      }
    }
    tree_ = std::make_unique<KdTree>(features_.size(), points_, nanoflann::KDTreeSingleIndexAdaptorParams(kLeafSize));
  }

  Signature signature_;
  Features features_;
  int neighbours_;
  std::vector<float> scales_;  ///< For each feature.
  Samples samples_;            ///< With the features scaled.
  Points points_{&samples_.features};
  std::unique_ptr<KdTree> tree_;
};

}  // namespace
}  // namespace wattsplit::classical

std::unique_ptr<wattsplit::Model> wattsplit::make_knn(const Json& settings, const Signature& signature) {
  return std::make_unique<classical::Knn>(settings, signature);
}
