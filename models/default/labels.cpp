#include "models/default/labels.h"

#include <algorithm>
#include <cmath>

namespace wattsplit::inline models {

// The middle of the readings near the lower quartile, if that is small and they are a fifth of all. A load that always
// varies has no standby.
float find_standby(const Record& record, int load, float unit) {
  std::vector<float> readings;
  for (int64_t row = 0; row < record.targets.steps; ++row) {
    const float watts = record.targets.at(row, load);
    if (record.parts[row] == Part::training && !std::isnan(watts)) readings.push_back(watts);
  }
  if (readings.empty()) return NAN;
  const auto quartile = readings.begin() + std::ssize(readings) / 4;
  std::ranges::nth_element(readings, quartile);
  const float level = *quartile;
  const std::size_t all = readings.size();
  std::erase_if(readings, [&](float watts) { return std::abs(watts - level) > kOnShare * unit; });
  if (level <= 0 || level >= unit / 5 || 5 * readings.size() < all) return 0;
  std::ranges::sort(readings);
  return readings[readings.size() / 2];
}

int Labels::row_at(double share) const {
  return on_rows[std::ranges::lower_bound(energy_up_to, share * energy_up_to.back()) - energy_up_to.begin()];
}

Labels make_labels(const Record& record, Part part, int load, float standby, float unit) {
  Labels labels{std::vector<float>(record.targets.steps, NAN)};
  for (int row = 0; row < record.targets.steps; ++row) {
    const float watts = record.targets.at(row, load) - standby;
    if (record.parts[row] != part || std::isnan(watts)) continue;
    labels.watts[row] = std::max(watts, 0.0F);
    if (watts < kOnShare * unit) continue;
    labels.energy_up_to.push_back(watts + (labels.on_rows.empty() ? 0 : labels.energy_up_to.back()));
    labels.on_rows.push_back(row);
  }
  return labels;
}

}  // namespace wattsplit::inline models
