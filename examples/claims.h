#pragma once

// How the guide's programs check what they claim.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <vector>

#include "support/random.h"

namespace wattsplit {

using Values = std::vector<float>;

/// Prints the claim, and ends the program if it is false.
inline void claim(bool holds, std::string_view what) {
  fmt::print("{}: {}\n", holds ? "True" : "FALSE", what);
  if (!holds) std::exit(1);
}

/// Whether matching values differ by no more than `tolerance`. NaN agrees with nothing.
inline bool agree(const Values& actual, const Values& expected, float tolerance) {
  return std::ranges::equal(actual, expected, [&](float a, float b) { return std::abs(a - b) <= tolerance; });
}

/// Uniform in ±1.
inline Values random_values(int64_t count, Random& random) {
  Values values(count);
  for (float& value : values) value = static_cast<float>(random.uniform(-1, 1));
  return values;
}

/// The gradient of `function` at a place, by nudging one value at a time: (f(x + h) - f(x - h)) / 2h.
template <class Function>
Values central_differences(const Function& function, const Values& place) {
  constexpr float kNudge = 1.0F / 256;
  Values gradient(place.size());
  for (std::size_t i = 0; i < place.size(); ++i) {
    Values above = place, below = place;
    above[i] += kNudge;
    below[i] -= kNudge;
    gradient[i] = (function(above) - function(below)) / (2 * kNudge);
  }
  return gradient;
}

}  // namespace wattsplit
