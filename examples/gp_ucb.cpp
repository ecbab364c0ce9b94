// GP-UCB in one dimension, on a function with a shallow dip and a deep one. docs/guide/gp-ucb.md goes with it.

#include <fmt/format.h>

#include "bayesopt/gaussian_process.h"
#include "bayesopt/search.h"
#include "examples/claims.h"

using namespace wattsplit;
using namespace wattsplit::bayesopt;
using Eigen::VectorXd;

constexpr double kLength = 0.2, kNoise = 1e-6;
constexpr double kDeepest = 0.8;

double objective(double x) {
  const auto dip = [&](double centre) { return std::exp(-std::pow((x - centre) / 0.12, 2)); };
  return -dip(0.2) - 2 * dip(kDeepest);
}

GaussianProcess process_through(const std::vector<double>& tried) {
  const VectorXd inputs = VectorXd::Map(tried.data(), std::ssize(tried));
  return {{inputs, inputs.unaryExpr(&objective), {true}}, {VectorXd::Constant(1, kLength), /*signal=*/1, kNoise}};
}

Belief belief_at(const GaussianProcess& process, double x) { return process.predict(VectorXd::Constant(1, x)); }

double bound_of(const Belief& belief, double beta) { return belief.mean - beta * std::sqrt(belief.variance); }

/// The belief at x after trials at a and b, with the 2 × 2 matrix inverted by hand.
Belief belief_by_hand(double a, double b, double x) {
  const auto kernel = [](double from, double to) {
    const double s = std::sqrt(5) * std::abs(from - to) / kLength;
    return (1 + s + s * s / 3) * std::exp(-s);
  };
  const double diagonal = 1 + kNoise, between = kernel(a, b), determinant = diagonal * diagonal - between * between;
  const double weight_a = (diagonal * kernel(x, a) - between * kernel(x, b)) / determinant;  // K⁻¹ k
  const double weight_b = (diagonal * kernel(x, b) - between * kernel(x, a)) / determinant;
  return {weight_a * objective(a) + weight_b * objective(b), 1 - weight_a * kernel(x, a) - weight_b * kernel(x, b)};
}

void show_beliefs(double a, double b) {
  const GaussianProcess process = process_through({a, b});
  fmt::print("After trials at {} and {}:\n   x   truth    mean  deviation  mean - 2 deviations\n", a, b);
  bool all_agree = true;
  for (const double x : {0.1, 0.2, 0.3, 0.4, 0.6, 0.8}) {
    const Belief belief = belief_at(process, x), expected = belief_by_hand(a, b, x);
    fmt::print("{:4.1f}{:8.2f}{:8.2f}{:11.2f}{:21.2f}\n", x, objective(x), belief.mean, std::sqrt(belief.variance),
               bound_of(belief, 2));
    all_agree =
        all_agree && std::abs(belief.mean - expected.mean) + std::abs(belief.variance - expected.variance) < 1e-9;
  }
  claim(all_agree, "the library's beliefs are those worked out by hand");
}

/// The whole method: eight times, try the place on a grid with the lowest bound. Returns the best place tried.
double search_on_grid(std::vector<double> tried, double beta) {
  std::vector<double> grid(101);
  for (int i = 0; i <= 100; ++i) grid[i] = i / 100.0;
  for (int trial = 0; trial < 8; ++trial) {
    const GaussianProcess process = process_through(tried);
    tried.push_back(std::ranges::min(grid, {}, [&](double x) { return bound_of(belief_at(process, x), beta); }));
  }
  fmt::print("beta {}: {:.2f}\n", beta, fmt::join(tried, " "));
  return std::ranges::min(tried, {}, objective);
}

/// The library's search, which also fits the length and the noise.
double search_as_shipped(uint64_t seed) {
  Search search(Space({Dimension::continuous("x", 0, 1)}), {.seed = seed});
  for (int trial = 0; trial < 14; ++trial) {
    const Point point = search.ask().value();
    search.tell(point, objective(point[0]));
  }
  return search.best().value().point[0];
}

int main() {  // NOLINT(bugprone-exception-escape): an exception here is a failed check.
  show_beliefs(0.1, 0.3);

  fmt::print("\n");
  const auto is_deepest = [](double x) { return std::abs(x - kDeepest) < 0.025; };
  claim(!is_deepest(search_on_grid({0.1, 0.3}, 0)), "without the deviation, the search stays in the shallow dip");
  claim(is_deepest(search_on_grid({0.1, 0.3}, 2)), "with it, the search finds the deep one");

  bool all_find_it = true;
  for (uint64_t seed = 0; seed < 100; ++seed) all_find_it = all_find_it && is_deepest(search_as_shipped(seed));
  claim(all_find_it, "so does Search, in 14 trials, from each of 100 seeds");
}
