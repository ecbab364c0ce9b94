#pragma once

// Statistics of readings that may have gaps. All of them leave NaN out, and are NaN if nothing is left.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace wattsplit {

/// A weighted mean. It divides only at the end, so it is quicker than Moments.
class RunningMean {
 public:
  void add(double value, double weight = 1) {
    if (std::isnan(value)) return;
    sum_ += value * weight;
    weight_ += weight;
  }

  /// NaN also if the values weigh less than `least`.
  double mean(double least = 0) const { return weight_ > 0 && weight_ >= least ? sum_ / weight_ : NAN; }

 private:
  double sum_ = 0;
  double weight_ = 0;
};

template <class Range>
double mean_of(const Range& values) {
  RunningMean running;
  for (const double value : values) running.add(value);
  return running.mean();
}

/// The value that a `share` of the others lie below.
inline float quantile(std::vector<float> values, double share) {
  std::erase_if(values, [](float value) { return std::isnan(value); });
  if (values.empty()) return NAN;
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

/// Linear near zero and logarithmic beyond 1. This form is twice as fast as the library's.
inline float quick_asinh(float value) {
  const float size = std::abs(value);
  return std::copysign(std::log(size + std::sqrt(size * size + 1)), value);
}

/// A mean and the spread about it, by Welford's method, which gives a constant series a spread of exactly zero.
class Moments {
 public:
  void add(double value) {
    if (std::isnan(value)) return;
    const double offset = value - mean_;
    mean_ += offset / static_cast<double>(++count_);
    scatter_ += offset * (value - mean_);
  }

  int64_t count() const { return count_; }
  double mean() const { return count_ > 0 ? mean_ : NAN; }
  /// Σ(x − mean)², which is 0 without values.
  double scatter() const { return scatter_; }
  /// These divide the scatter by n.
  double variance() const { return scatter_ / static_cast<double>(count_); }
  double deviation() const { return std::sqrt(variance()); }
  /// This divides it by n − 1, and so takes two values.
  double sample_deviation() const { return count_ > 1 ? std::sqrt(scatter_ / static_cast<double>(count_ - 1)) : NAN; }

 private:
  int64_t count_ = 0;
  double mean_ = 0;
  double scatter_ = 0;
};

}  // namespace wattsplit
