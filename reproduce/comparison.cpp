#include "reproduce/comparison.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/random.h"
#include "support/statistics.h"

namespace wattsplit::reproduce {
namespace {

constexpr int kDraws = 4000;

/// sqrt(n / χ²ₙ): by how much a spread that was estimated with n degrees of freedom may fall short.
double draw_widening(int64_t freedom, Random& random) {
  double chi_squared = 0;
  for (int64_t n = 0; n < freedom; ++n) chi_squared += std::pow(random.normal(), 2);
  return std::sqrt(static_cast<double>(freedom) / chi_squared);
}

}  // namespace

Comparison compare(const PairedDays& paired) {
  const int64_t seeds = std::ssize(paired.differences), days = std::ssize(paired.weights);
  const double all_weight = std::reduce(paired.weights.begin(), paired.weights.end());
  std::vector<double> by_seed(seeds), by_day(days);
  for (int64_t seed = 0; seed < seeds; ++seed) {
    for (int64_t day = 0; day < days; ++day) {
      by_seed[seed] += paired.differences[seed][day] * paired.weights[day] / all_weight;
      by_day[day] += paired.differences[seed][day] / static_cast<double>(seeds);
    }
  }
  Moments over_seeds;
  for (const double value : by_seed) over_seeds.add(value);
  const double mean = over_seeds.mean(), seed_error = over_seeds.sample_deviation() / std::sqrt(seeds);

  const int64_t block = std::llround(std::cbrt(days)), blocks = days / block;
  Random random(0);
  std::vector<double> draws(kDraws, mean);
  for (double& draw : draws) {
    if (seeds > 1) draw += seed_error * random.normal() * draw_widening(seeds - 1, random);
    if (blocks < 2) continue;
    double sum = 0, weight = 0;
    for (int64_t taken = 0, day = 0; taken < days; ++taken) {
      day = taken % block == 0 ? random.below(days) : (day + 1) % days;
      sum += by_day[day] * paired.weights[day];
      weight += paired.weights[day];
    }
    const double unbias = std::sqrt(static_cast<double>(days) / static_cast<double>(days - block));
    draw += (sum / weight - mean) * unbias * draw_widening(blocks - 1, random);
  }
  std::ranges::sort(draws);
  return {mean, draws[kDraws / 40], draws[kDraws - 1 - kDraws / 40]};
}

}  // namespace wattsplit::reproduce
