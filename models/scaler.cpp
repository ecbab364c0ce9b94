#include "models/scaler.h"

#include <algorithm>
#include <cmath>
#include "support/statistics.h"

namespace wattsplit::inline models {
namespace {

/// Of one channel.
struct Summary {
  Moments moments;
  double lowest = INFINITY;
  double highest = -INFINITY;

  void add(double value) {
    if (std::isnan(value)) return;
    moments.add(value);
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }

  void append_to(Scaler& scaler, Scaling scaling) const {
    const bool standard = scaling == Scaling::standard;
    const double spread = standard ? moments.deviation() : highest - lowest;
    scaler.offsets.push_back(moments.count() > 0 ? static_cast<float>(standard ? moments.mean() : lowest) : 0);
    scaler.spreads.push_back(spread > 1e-12 ? static_cast<float>(spread) : 1);
  }
};

}  // namespace

Array Scaler::save() const {
  Array array{{2, std::ssize(offsets)}, offsets};
  array.values.insert(array.values.end(), spreads.begin(), spreads.end());
  return array;
}

Scaler Scaler::load(const Arrays& arrays, const std::string& name, std::size_t channels) {
  const auto count = static_cast<int64_t>(channels);
  const std::vector<float>& values = find_finite(arrays, name, {2, count}).values;
  return {{values.begin(), values.begin() + count}, {values.begin() + count, values.end()}};
}

Scalers fit_scalers(std::span<const Record> records, const Signature& signature, Scaling scaling) {
  std::vector<Summary> inputs(signature.inputs.size());
  std::vector<Summary> targets(signature.targets.size());
  for (const Record& record : records) {
    for (int64_t step = 0; step < record.inputs.steps; ++step) {
      if (record.parts[step] != Part::training && record.parts[step] != Part::validation) continue;
      for (int c = 0; c < record.inputs.channels; ++c) {
        if (signature.inputs[c] != Signature::Kind::indicator) inputs[c].add(record.inputs.at(step, c));
      }
      for (int c = 0; c < record.targets.channels; ++c) targets[c].add(record.targets.at(step, c));
    }
  }
  Scalers scalers;
  const Summary& mains = inputs[signature.mains];
  const bool by_mains = scaling == Scaling::mains;
  for (std::size_t c = 0; c < inputs.size(); ++c) {
    (by_mains && signature.inputs[c] == Signature::Kind::power ? mains : inputs[c]).append_to(scalers.inputs, scaling);
  }
  for (const Summary& target : targets) (by_mains ? mains : target).append_to(scalers.targets, scaling);
  return scalers;
}

}  // namespace wattsplit::inline models
