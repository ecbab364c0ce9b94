#include "fsr/conventional.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fsr/least_squares.h"
#include "support/statistics.h"

namespace wattsplit::fsr {
namespace {

// Cycles in 364 days. 73 is the nearest whole number to a five-day period.
constexpr std::array<std::size_t, kComponents> kHarmonics = {728, 364, 73, 52, 13, 4, 1};
constexpr std::size_t kTerms = 2 * kComponents;
using Terms = std::array<double, kTerms>;

/// Each harmonic's cosine and sine at one step of a window of `length` steps.
Terms terms_at(std::size_t step, std::size_t length) {
  Terms terms{};
  for (std::size_t i = 0; i < kComponents; ++i) {
    const std::complex<double> z = turn(kHarmonics[i] * step, length);
    terms[2 * i] = z.real();
    terms[2 * i + 1] = z.imag();
  }
  return terms;
}

Terms fit_terms(std::span<const float> window) {
  const double mean = mean_of(window);
  if (std::isnan(mean)) return {};
  double count = 0;
  Terms sums{};
  Terms with_readings{};
  std::array<double, kTerms * kTerms> products{};
  for (std::size_t step = 0; step < window.size(); ++step) {
    if (std::isnan(window[step])) continue;
    const Terms x = terms_at(step, window.size());
    ++count;
    for (std::size_t i = 0; i < kTerms; ++i) {
      sums[i] += x[i];
      with_readings[i] += x[i] * (window[step] - mean);
      for (std::size_t j = 0; j < kTerms; ++j) products[i * kTerms + j] += x[i] * x[j];
    }
  }
  // From sums to covariances.
  for (std::size_t i = 0; i < kTerms; ++i) {
    with_readings[i] /= count;
    for (std::size_t j = 0; j < kTerms; ++j) {
      products[i * kTerms + j] = (products[i * kTerms + j] - sums[i] * sums[j] / count) / count;
    }
  }
  solve_least_squares(products, with_readings);
  return with_readings;
}

}  // namespace

std::optional<std::vector<double>> conventional_fourier(std::span<const float> series, const Settings& settings,
                                                        std::size_t day) {
  const std::size_t steps = settings.steps_per_day;
  const std::ptrdiff_t start = window_start(settings.window, day, kYearDays);
  if (start < 0 || (start + kYearDays) * steps > series.size()) return std::nullopt;

  const Terms coefficients = fit_terms(series.subspan(start * steps, kYearDays * steps));
  std::vector<double> values(steps);
  for (std::size_t step = 0; step < steps; ++step) {
    const Terms x = terms_at((day - start) * steps + step, kYearDays * steps);
    values[step] = std::inner_product(x.begin(), x.end(), coefficients.begin(), 0.0);
  }
  const double dc = mean_of(series.subspan(day * steps, steps)) -
                    std::reduce(values.begin(), values.end()) / static_cast<double>(steps);
  for (double& value : values) value += dc;
  return values;
}

}  // namespace wattsplit::fsr
