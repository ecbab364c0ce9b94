#include "models/exclusions.h"

#include <algorithm>
#include <cmath>

#include "data/power/derive.h"
#include "support/digest.h"
#include "support/json.h"

namespace wattsplit::inline models {
namespace {

std::span<float> day_of(const Frame& frame, Column& column, Day day) {
  return {column.data() + frame.grid.first_row_of(day), column.data() + frame.grid.first_row_of(day + 1)};
}

/// Of the date and the mains in whole watts. Empty if the day has so few readings that they could be found by trial.
std::string fingerprint_of(Frame& frame, Day day) {
  constexpr std::size_t kFewestReadings = 8;
  std::vector<int64_t> numbers{day};
  for (const float watts : day_of(frame, frame.columns.at("mains"), day)) {
    if (!std::isnan(watts)) numbers.push_back(std::llround(watts));
  }
  if (numbers.size() <= kFewestReadings) return {};
  Digest digest("SHA256");
  digest.add(std::as_bytes(std::span(numbers)));
  return digest.finish().substr(0, 16);
}

void blank_power(const HomeSpec& spec, Frame& frame, Day day) {
  for (auto& [name, column] : frame.columns) {
    if (spec.is_power(name)) std::ranges::fill(day_of(frame, column, day), kMissing);
  }
}

}  // namespace

Frame load_excluding(const HomeSpec& spec, Names& fingerprints) {
  Frame frame = spec.load();
  for (const Day day : spec.exclude) {
    if (std::string fingerprint = fingerprint_of(frame, day); !fingerprint.empty())
      fingerprints.push_back(std::move(fingerprint));
    blank_power(spec, frame, day);
  }
  return frame;
}

int exclude_again(const HomeSpec& spec, Frame& frame, const Json& excluded) {
  std::set<std::string> fingerprints;
  std::set<Day> days;
  for (const Json& entry : excluded) {
    if (entry.is_string()) {
      fingerprints.insert(entry.get<std::string>());
      continue;
    }
    // Up to version 0.2.0, a model's file has the date and the mean power.
    const Day day = parse_date(entry.at("day").get<std::string>());
    const double watts = entry.at("watts"), here = mean_magnitude(day_of(frame, frame.columns.at("mains"), day));
    if (std::abs(here - watts) <= 1e-6 * std::abs(watts)) days.insert(day);
  }
  for (Day day = frame.grid.first_day; !fingerprints.empty() && day < frame.grid.day(frame.grid.rows()); ++day) {
    if (fingerprints.contains(fingerprint_of(frame, day))) days.insert(day);
  }
  for (const Day day : days) blank_power(spec, frame, day);
  return static_cast<int>(days.size());
}

}  // namespace wattsplit::inline models
