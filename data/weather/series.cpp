#include "data/weather/series.h"

#include <map>

namespace wattsplit::inline data {

void WeatherSeries::add(Seconds time, float value) {
  values_.push_back(value);
  if (!runs_.empty() && runs_.back().count == 1) runs_.back().duration = time - runs_.back().start;
  if (runs_.empty() || runs_.back().end() != time) return runs_.push_back({time, 0, 1});
  ++runs_.back().count;
}

Seconds WeatherSeries::interval() const {
  std::map<Seconds, std::size_t> counts;
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    const Run& run = runs_[i];
    if (run.count > 1) counts[run.duration] += run.count - 1;
    if (i + 1 < runs_.size()) ++counts[runs_[i + 1].start - (run.end() - run.duration)];
  }
  std::size_t shorter = 0;
  for (const auto& [distance, count] : counts) {
    shorter += count;
    if (2 * shorter + 1 >= size()) return distance;
  }
  return 0;
}

}  // namespace wattsplit::inline data
