#include "home/breakdown/appliances.h"

#include <algorithm>
#include <cmath>

#include "data/power/units.h"

namespace wattsplit::home {
namespace {

constexpr int64_t kRowsAtOnce = 1 << 17;

/// Some rows of `use` as a model's input. A gap holds the reading before it, as it does for `predict`.
Inputs inputs_of(const Column& use, const Grid& grid, const Rows& rows) {
  Inputs inputs{{rows.size(), 1}, grid.first_step() + rows.begin};
  const auto readings = std::span(use).subspan(rows.begin, rows.size());
  const auto first = std::ranges::find_if_not(readings, [](float watts) { return std::isnan(watts); });
  float held = first == readings.end() ? 0 : *first;
  std::ranges::transform(readings, inputs.values.begin(),
                         [&](float watts) { return held = std::isnan(watts) ? held : watts; });
  return inputs;
}

}  // namespace

void ApplianceEstimate::set_watts(std::size_t row, std::size_t output, float watts) {
  uint32_t& hour = hour_of_[row / kMinutes * kOutputs + output];
  if (hour == 0) hour = hours_.size(), hours_.emplace_back();
  hours_[hour][row % kMinutes] = static_cast<uint16_t>(std::lround(watts));
}

// Each step's estimate is the chance that the appliance is on, times its power. Over the record, the mean of that
// chance, weighted by energy, says how sure the network was of what it found. A machine that is really there gives
// sure runs, and one that is made of other loads' scraps does not.
ApplianceEstimate::ApplianceEstimate(const GatedModel& model, const Column& use, const Grid& grid,
                                     const Hardware& hardware)
    : hour_of_(ceil_div(use.size(), kMinutes) * kOutputs) {
  const Reach reach = model.reach().value_or(Reach());
  const auto all = static_cast<int64_t>(use.size());
  const double kwh_per_watt = static_cast<double>(grid.step) / kJoulesPerKwh;
  for (int64_t first = 0; first < all; first += kRowsAtOnce) {
    const int64_t end = std::min(all, first + kRowsAtOnce), top = std::max<int64_t>(0, first - reach.before);
    StepMatrix logits;
    const StepMatrix found = model.predict_with_gates(inputs_of(use, grid, {top, std::min(all, end + reach.after)}),
                                                      {first - top, end - top}, hardware, &logits);
    for (std::size_t n = 0; n < found.values.size(); ++n) {
      if (found.values[n] < 0.5F || std::isnan(use[first + n / kOutputs])) continue;
      const float watts = std::min(found.values[n], 65535.0F), chance = 1 / (1 + std::exp(-logits.values[n]));
      set_watts(first + n / kOutputs, n % kOutputs, watts);
      evidence_[n % kOutputs].kwh += watts * kwh_per_watt;
      evidence_[n % kOutputs].doubt_kwh += (1 - chance) * watts * kwh_per_watt;
    }
  }
  constexpr double kPriorKwh = 0.02;  // Of sure and of doubtful energy, so that next to nothing proves nothing.
  for (household::Evidence& evidence : evidence_)
    evidence.logit = std::log((evidence.kwh - evidence.doubt_kwh + kPriorKwh) / (evidence.doubt_kwh + 2 * kPriorKwh));
}

}  // namespace wattsplit::home
