#include "models/default/mains_channels.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/statistics.h"

namespace wattsplit::inline models {
namespace {

/// Element n is the minimum of values[n .. n + width). Each pass doubles the span that the elements cover.
std::vector<float> rolling_minimum(std::span<const float> values, std::size_t width) {
  std::vector<float> minima(values.begin(), values.end());
  for (std::size_t covered = 1; covered < width;) {
    const std::size_t shift = std::min(covered, width - covered);
    for (std::size_t n = 0; n + shift < minima.size(); ++n) minima[n] = std::min(minima[n], minima[n + shift]);
    covered += shift;
  }
  return minima;
}

/// Linear up to a twentieth of the unit, and logarithmic beyond.
float compress(float value) { return quick_asinh(20 * value) / 2; }

}  // namespace

void MainsChannels::write(std::span<const float> mains, float* out, int stride) const {
  const std::vector<float> floor = rolling_minimum(mains, 2 * radius + 1);
  for (std::size_t n = radius; n + radius < mains.size(); ++n, out += stride) {
    out[0] = (mains[n] - floor[n - radius]) / unit;
    out[1] = (mains[n] - mains[n - 1]) / unit;
    out[2] = compress(out[0]);
    out[3] = compress(out[1]);
  }
}

}  // namespace wattsplit::inline models
