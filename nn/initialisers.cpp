#include "nn/initialisers.h"

#include <algorithm>
#include <numeric>

namespace wattsplit {

std::vector<float> glorot_uniform(const Shape& shape, int fan_in, int fan_out, Random& random) {
  const double limit = std::sqrt(6.0 / (fan_in + fan_out));
  std::vector<float> values(shape.size());
  for (float& value : values) value = static_cast<float>(random.uniform(-limit, limit));
  return values;
}

// Gram and Schmidt's process on Gaussian rows, which is the QR factorisation that Keras uses, signs included.
std::vector<float> orthogonal(const Shape& shape, Random& random) {
  const int width = shape.channels;
  std::vector<double> values(shape.size());
  for (double& value : values) value = random.normal();
  const auto dot = [width](const double* a, const double* b) { return std::transform_reduce(a, a + width, b, 0.0); };
  for (int64_t n = 0; n < shape.rows(); ++n) {
    double* row = &values[n * width];
    for (const double* earlier = row - n % shape.time * width; earlier != row; earlier += width) {
      const double overlap = dot(row, earlier);
      for (int j = 0; j < width; ++j) row[j] -= overlap * earlier[j];
    }
    const double length = std::sqrt(dot(row, row));
    for (int j = 0; j < width; ++j) row[j] /= length;
  }
  return {values.begin(), values.end()};
}

}  // namespace wattsplit
