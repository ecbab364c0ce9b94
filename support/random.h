#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <utility>
#include <vector>

namespace wattsplit {

/// Seeded random numbers for the host. The standard fixes the engine's bits but not its distributions or its shuffle,
/// so those are here, and a seed means the same with every compiler.
class Random {
 public:
  /// Different `stream`s of one seed are independent.
  explicit Random(uint64_t seed, uint64_t stream = 0) {
    std::seed_seq words{seed, seed >> 32, stream, stream >> 32};
    engine_.seed(words);
  }

  /// In [0, 1).
  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  /// Its logarithm is uniform, so halving and doubling are as likely.
  double log_uniform(double low, double high) { return low * std::pow(high / low, uniform()); }
  bool chance(double probability) { return uniform() < probability; }
  /// A whole number in [0, end).
  int64_t below(int64_t end) { return static_cast<int64_t>(uniform() * static_cast<double>(end)); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  template <class T>
  void shuffle(std::vector<T>& values) {
    for (int64_t n = std::ssize(values); n > 1; --n) std::swap(values[n - 1], values[below(n)]);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace wattsplit
