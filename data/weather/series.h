#pragma once

#include <deque>
#include <vector>

#include "data/power/resample.h"

namespace wattsplit::inline data {

/// Readings of the weather, with rising times and no NaN. Times that are evenly spaced are kept as runs, so ten years
/// of minutes take four bytes a reading.
class WeatherSeries {
 public:
  void add(Seconds time, float value);

  std::size_t size() const { return values_.size(); }
  /// The median distance between readings; 0 if there are fewer than two.
  Seconds interval() const;

  /// Calls visit(time, value) for each reading, in order.
  template <class Visit>
  void for_each(Visit visit) const {
    auto value = values_.begin();
    for (const Run& run : runs_) {
      for (std::int64_t i = 0; i < run.count; ++i) visit(run.start + i * run.duration, *value++);
    }
  }

 private:
  std::vector<Run> runs_;
  std::deque<float> values_;
};

}  // namespace wattsplit::inline data
