#include "fsr/features.h"

#include <stdexcept>

#include "fsr/spearman.h"

namespace wattsplit::fsr {
namespace {

void append(std::vector<float>& channel, const std::vector<double>& day) {
  channel.insert(channel.end(), day.begin(), day.end());
}

}  // namespace

std::array<double, kComponents> correlate(const Decomposition& load, const Decomposition& weather) {
  std::array<double, kComponents> correlations{};
  for (std::size_t i = 0; i < kComponents; ++i) {
    correlations[i] = spearman(load.components[i].values, weather.components[i].values);
  }
  return correlations;
}

ComponentSet select(const std::array<double, kComponents>& correlations, double threshold) {
  ComponentSet selected;
  for (std::size_t i = 0; i < kComponents; ++i) selected[i] = correlations[i] < threshold;  // False for NaN.
  return selected;
}

Features make_features(std::span<const float> load, std::span<const float> weather, const Settings& settings) {
  const Decomposer load_waves(load, settings);
  const Decomposer weather_waves(weather, settings);
  if (load.size() != weather.size()) {
    throw std::invalid_argument("make_features: the load and the weather must cover the same days");
  }
  Features features;
  features.load.reserve(load.size());
  features.weather.reserve(weather.size());
  for (std::size_t day = 0; day < load_waves.days(); ++day) {
    const Decomposition load_day = load_waves.decompose(day);
    const Decomposition weather_day = weather_waves.decompose(day);
    const ComponentSet selected = select(correlate(load_day, weather_day), settings.threshold);
    append(features.load, load_day.combine(selected));
    append(features.weather, weather_day.combine(selected));
    features.lacks_history.push_back(load_day.lacks_history);
  }
  return features;
}

}  // namespace wattsplit::fsr
