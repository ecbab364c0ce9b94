#include "models/exclusions.h"

#include <algorithm>
#include <cmath>

#include "models/features.h"

namespace wattsplit::inline models {
namespace {

std::span<float> day_of(const Frame& frame, Column& column, Day day) {
  return {column.data() + frame.grid.first_row_of(day), column.data() + frame.grid.first_row_of(day + 1)};
}

/// NaN without readings.
double mean_mains(Frame& frame, Day day) { return mean_magnitude(day_of(frame, frame.columns.at("mains"), day)); }

void blank_power(const HomeSpec& spec, Frame& frame, Day day) {
  for (auto& [name, column] : frame.columns) {
    if (spec.is_power(name)) std::ranges::fill(day_of(frame, column, day), kMissing);
  }
}

}  // namespace

Frame load_excluding(const HomeSpec& spec, std::vector<ExcludedDay>& excluded) {
  Frame frame = spec.load();
  for (const Day day : spec.exclude) {
    if (const double watts = mean_mains(frame, day); !std::isnan(watts)) excluded.push_back({day, watts});
    blank_power(spec, frame, day);
  }
  return frame;
}

int exclude_again(const HomeSpec& spec, Frame& frame, const std::vector<ExcludedDay>& known) {
  int count = 0;
  for (const auto& [day, watts] : known) {
    if (!(std::abs(mean_mains(frame, day) - watts) <= 1e-6 * std::abs(watts))) continue;
    blank_power(spec, frame, day);
    ++count;
  }
  return count;
}

}  // namespace wattsplit::inline models
