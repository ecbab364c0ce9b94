#include "home/predict/temperatures.h"

#include <algorithm>
#include <utility>

#include "data/table/recording.h"
#include "models/features.h"
#include "models/scaler.h"

namespace wattsplit::home {
namespace {

/// A network's scaler has each input's lowest value and range, or else its mean and deviation.
std::optional<double> warmest_in_scaler(const SavedModel& saved, const std::string& name) {
  const Names channels = channel_names(saved.inputs());
  const std::size_t channel = std::ranges::find(channels, name) - channels.begin();
  const Json& settings = saved.description.at("model");
  if (channel == channels.size() || !settings.contains("train")) return std::nullopt;
  const Scaler scaler = Scaler::load(saved.model->save(), "scaler.inputs", channels.size());
  return scaler.offsets[channel] +
         (settings.value("scaling", "standard") == "standard" ? 2.5 : 1) * scaler.spreads[channel];
}

}  // namespace

TemperatureScales::TemperatureScales(const SavedModel& saved, std::optional<TemperatureScale> given) : given_(given) {
  if (saved.description.contains("temperatures")) {
    for (const auto& [name, entry] : saved.description.at("temperatures").items())
      learnt_[name] = {parse_scale(entry.at("scale").get<std::string>()), entry.at("warmest").get<double>()};
    return;
  }
  // A file without that key has the training header, and perhaps a scaler.
  for (const Source& source : saved.home(0).home.sources) {
    for (const SourceColumn& column : source.columns) {
      const std::string& header = column.headers.at(0);
      if (column.quantity != Quantity::weather || !is_outdoor_temperature(column.name, channel_for_header(header)))
        continue;
      const std::optional<double> warmest = warmest_in_scaler(saved, column.name);
      learnt_[column.name] = {stated_scale({.header = header}).value_or(likeliest_scale(warmest.value_or(0))), warmest};
    }
  }
}

void TemperatureScales::apply(Frame& frame) {
  const bool is_first = std::exchange(is_first_, false);
  for (const auto& [name, learnt] : learnt_) {
    const auto facts = frame.weather.find(name);
    if (facts == frame.weather.end() || !facts->second.thermometer) continue;
    const Thermometer& thermometer = *facts->second.thermometer;
    if (!given_ && thermometer.stated && thermometer.stated != learnt.scale) {
      throw InputError(
          "{} is on another scale than the model learnt from; give --temperature-unit {} to have it converted",
          thermometer.place, scale_name(*thermometer.stated));
    }
    // A cold day in a stream that began in °F shows no change of scale.
    const bool is_celsius = learnt.scale == TemperatureScale::celsius;
    if (!given_ && (!learnt.warmest || (!is_first && !is_celsius))) continue;
    constexpr double kHotterThanEver = 5;
    const double hottest = std::max(kHottestUnstated, is_celsius ? learnt.warmest.value_or(0) + kHotterThanEver : 0);
    convert(frame.columns.at(name), scale_of(thermometer, given_, learnt.scale, hottest), learnt.scale);
  }
}

}  // namespace wattsplit::home
