// k-means on a line. Among sorted values a cluster is a range, so with prefix sums an iteration costs O(k log n).

#include "models/classical/k_means.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace wattsplit::classical {
namespace {

constexpr int kStarts = 10;
constexpr int kMaxIterations = 300;

double squared_distance(std::span<const double> centres, double value) {
  return std::pow(value - centres[nearest_level(centres, value)], 2);
}

/// k-means++: each further centre is a value drawn in proportion to its squared distance from those so far.
std::vector<double> draw_centres(std::span<const float> values, int k, Random& random) {
  std::vector<double> centres{values[random.below(std::ssize(values))]};
  std::vector<double> running(values.size());
  while (std::ssize(centres) < k) {
    double total = 0;
    for (std::size_t i = 0; i < values.size(); ++i) running[i] = total += squared_distance(centres, values[i]);
    if (total == 0) break;
    const auto drawn = std::upper_bound(running.begin(), running.end() - 1, random.uniform() * total);
    centres.push_back(values[drawn - running.begin()]);
    std::ranges::sort(centres);
  }
  return centres;
}

/// One step of Lloyd's algorithm. `sums[i]` is the sum of the first i values. A centre that attracts none is dropped.
std::vector<double> move_centres(std::span<const double> centres, std::span<const float> sorted,
                                 std::span<const double> sums) {
  std::vector<double> moved;
  int64_t begin = 0;
  for (std::size_t i = 0; i < centres.size(); ++i) {
    int64_t end = std::ssize(sorted);
    if (i + 1 < centres.size()) {
      end = std::lower_bound(sorted.begin(), sorted.end(), std::midpoint(centres[i], centres[i + 1])) - sorted.begin();
    }
    if (end > begin) moved.push_back((sums[end] - sums[begin]) / static_cast<double>(end - begin));
    begin = end;
  }
  return moved;
}

}  // namespace

std::vector<double> k_means(std::vector<float> values, int k, int64_t max_values, Random& random) {
  std::erase_if(values, [](float value) { return std::isnan(value); });
  if (values.empty() || k < 1) return {};
  if (std::ssize(values) > max_values) {
    std::vector<float> drawn(max_values);
    for (float& value : drawn) value = values[random.below(std::ssize(values))];
    values = std::move(drawn);
  }
  std::ranges::sort(values);
  std::vector<double> sums{0};
  for (const float value : values) sums.push_back(sums.back() + value);

  std::vector<double> best;
  double best_error = std::numeric_limits<double>::infinity();
  for (int start = 0; start < kStarts; ++start) {
    std::vector<double> centres = draw_centres(values, k, random);
    for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
      std::vector<double> moved = move_centres(centres, values, sums);
      if (moved == centres) break;
      centres = std::move(moved);
    }
    double error = 0;
    for (const float value : values) error += squared_distance(centres, value);
    if (best.empty() || error < best_error) {
      best_error = error;
      best = std::move(centres);
    }
  }
  return best;
}

int nearest_level(std::span<const double> levels, double value) {
  const auto above = std::lower_bound(levels.begin(), levels.end() - 1, value);
  const bool below_is_nearer = above != levels.begin() && value - above[-1] < *above - value;
  return static_cast<int>(above - levels.begin()) - below_is_nearer;
}

}  // namespace wattsplit::classical
