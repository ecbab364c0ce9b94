#include "report/thinning.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace wattsplit::report {

std::size_t thinning_stride(std::size_t count, std::size_t most) { return count <= most ? 1 : (count - 1) / most + 1; }

std::vector<float> thin(std::span<const float> values, std::size_t stride) {
  if (stride == 1) return {values.begin(), values.end()};
  std::vector<float> kept;
  while (!values.empty()) {
    const auto run = values.first(values.size() < 6 * stride ? values.size() : 3 * stride);
    std::size_t least = 0, greatest = 0, third = run.size() - 1;
    for (std::size_t n = 0; n < run.size(); ++n) {
      if (!std::isfinite(run[n])) {
        third = n;
        continue;
      }
      if (!std::isfinite(run[least]) || run[n] < run[least]) least = n;
      if (!std::isfinite(run[greatest]) || run[n] > run[greatest]) greatest = n;
    }
    std::array places{least, greatest, third};
    std::ranges::sort(places);
    for (const std::size_t place : places) kept.push_back(run[place]);
    values = values.subspan(run.size());
  }
  return kept;
}

}  // namespace wattsplit::report
