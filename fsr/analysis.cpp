#include "fsr/analysis.h"

#include <algorithm>
#include <cmath>

#include "fsr/conventional.h"
#include "fsr/features.h"
#include "fsr/spearman.h"
#include "support/statistics.h"

namespace wattsplit::fsr {
namespace {

std::vector<double> readings_on(std::span<const float> series, const Settings& settings, std::size_t day) {
  const auto readings = series.subspan(day * settings.steps_per_day, settings.steps_per_day);
  return {readings.begin(), readings.end()};
}

Reconstruction scored(std::vector<double> values, const std::vector<double>& readings) {
  std::vector<float> errors(values.size());
  std::ranges::transform(values, readings, errors.begin(), [](double a, double b) { return std::abs(a - b); });
  return {std::move(values), mean_of(errors)};
}

}  // namespace

SeriesAnalysis analyse_series(std::span<const float> series, const Decomposer& waves, const Settings& settings,
                              std::size_t day) {
  SeriesAnalysis result{.decomposition = waves.decompose(day)};
  const std::vector<double> readings = readings_on(series, settings, day);
  result.fsr = scored(result.decomposition.combine(ComponentSet().set()), readings);
  if (auto values = conventional_fourier(series, settings, day)) {
    result.conventional = scored(std::move(*values), readings);
  }
  return result;
}

DayAnalysis analyse_day(std::span<const float> load, std::span<const float> weather, const Settings& settings,
                        std::size_t day) {
  DayAnalysis result{analyse_series(load, Decomposer(load, settings), settings, day),
                     analyse_series(weather, Decomposer(weather, settings), settings, day)};
  result.correlations = correlate(result.load.decomposition, result.weather.decomposition);
  result.selected = select(result.correlations, settings.threshold);
  result.load.selected = result.load.decomposition.combine(result.selected);
  result.weather.selected = result.weather.decomposition.combine(result.selected);
  result.raw_correlation = spearman(readings_on(load, settings, day), readings_on(weather, settings, day));
  result.selected_correlation = spearman(result.load.selected, result.weather.selected);
  return result;
}

}  // namespace wattsplit::fsr
