#include "home/breakdown/splitter.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/power/units.h"
#include "support/statistics.h"

namespace wattsplit::home {
namespace {

using household::kAppliances;
using household::kLargeLoads;
using household::kLargeUsers;
using household::kQuarter;
using household::kQuartersPerDay;
using household::kSolar;
using household::Load;

/// No named load may take the use below this share of the always-on load.
constexpr float kReservedShare = 0.7F;
/// Below this a large load is off, and what the network gives is a leak. A heat pump really idles, and is spared.
constexpr float kLeakWatts = 25;
/// By the minute, how far the appliances' network is believed over the other about the large loads' sum.
constexpr float kTrustInMinutes = 0.7F;

/// What the home made, if the file has a column of that, or a mains that includes it beside the grid's meter.
Column own_power(const Frame& frame) {
  if (!frame.produced.empty()) return frame.produced;
  if (!frame.grid_flows) return {};
  const auto& [in, out] = *frame.grid_flows;
  Column watts = frame.column("mains");
  for (std::size_t row = 0; row < watts.size(); ++row)
    watts[row] = std::max(watts[row] - in.watts[row] + (out.watts.empty() ? 0 : out.watts[row]), 0.0F);
  return mean_of(watts) > 1 ? watts : Column();
}

/// Each day's median over the week on either side.
Column rolling_median(const Column& days) {
  constexpr std::size_t kRadius = 7;
  Column medians(days.size());
  for (std::size_t day = 0; day < days.size(); ++day)
    medians[day] =
        quantile({&days[day - std::min(day, kRadius)], days.data() + std::min(days.size(), day + kRadius + 1)}, 0.5);
  return medians;
}

}  // namespace

std::string_view part_name(std::size_t part) {
  return part == kAlwaysOn ? "always_on" : part == kOther ? "other" : household::kLoadNames[part];
}

// The loads compete in turn. Solar power comes first, since it hides the rest. The appliances are sought in the use.
Splitter::Splitter(const Frame& frame, const household::HouseholdModels& models, const LoadSet& without,
                   const Hardware& hardware)
    : frame_(&frame), solar_(own_power(frame)) {
  require_readings(frame);
  meters_solar_ = !solar_.empty();
  const Seconds step = frame.grid.step;
  if (step <= kHour && (!frame.counts_coarsely || step < kQuarter)) find_large_loads(models, without, hardware);
  if (meters_solar_) findings_[kSolar] = {true, 1};
  restore_solar();
  if (!sees_loads()) return;
  if (step == kMinute && !frame.counts_coarsely) find_appliances(models, without, hardware);
  find_always_on();
}

void Splitter::find_large_loads(const household::HouseholdModels& models, const LoadSet& without,
                                const Hardware& hardware) {
  record_ = day_record_of(*frame_, frame_->column("mains"));
  record_day_.assign(frame_->grid.days, -1);
  for (int n = 0; const Day day : record_.days) record_day_[day - frame_->grid.first_day] = n++;
  large_ = estimate_large_loads(models.large_loads(), record_, hardware);
  for (const Load load : kLargeLoads) {
    double sum = 0;
    for (int64_t quarter = 0; quarter < large_.watts.steps; ++quarter) {
      float& watts = large_.watts.at(quarter, static_cast<int>(load));
      if (watts < kLeakWatts && load != household::kHeating) watts = 0;
      sum += watts;
    }
    const double kwh = sum * kQuarter / kJoulesPerKwh;
    const household::Evidence evidence{large_.logits[load], kwh, large_.doubts[load] * kwh};
    const household::Calibration& calibration = models.calibration(load);
    if (calibration.reported)
      findings_[load] = {
          true, without[load] ? 0 : calibration.chance(evidence, static_cast<double>(record_.days.size())), evidence};
  }
}

// The meter shows use − solar + unseen export. Where the estimate would leave the home using less than it ever does
// at night, the panels must have made more.
void Splitter::restore_solar() {
  const Column& mains = frame_->column("mains");
  const bool has_exports = std::ranges::any_of(mains, [](float watts) { return watts < 0; });
  if (!frame_->produced.empty()) {
    use_ = mains;
    for (std::size_t row = 0; row < use_.size(); ++row)
      use_[row] = std::max(mains[row] + std::fmax(solar_[row], 0.0F), 0.0F);
    return;
  }
  if (meters_solar_ || !findings_[kSolar].counts()) {
    if (has_exports) use_ = mains;
    for (float& watts : use_) watts = std::max(watts, 0.0F);
    return;
  }
  const float least = kReservedShare * std::max(household::night_floor(record_.watts, kQuartersPerDay), 0.0F);
  const std::size_t steps = frame_->grid.steps_per_day();
  use_ = solar_ = mains;
  for (std::size_t day = 0; day < frame_->grid.days; ++day) {
    if (record_day_[day] < 0) continue;
    const Column made = large_series(day, kSolar, /*smooth=*/true);
    const Column unseen =
        has_exports ? Column(steps) : large_series(day, household::LargeLoadsNetwork::kUnseenExport, /*smooth=*/true);
    for (std::size_t step = 0, row = day * steps; step < steps; ++step, ++row) {
      if (std::isnan(mains[row])) continue;
      // While a meter counts imports, nothing goes out; but over a longer step it may have done both.
      const bool may_export = mains[row] < least || frame_->grid.step >= kQuarter;
      const float kept = std::max(made[step] - (may_export ? unseen[step] : 0), 0.0F);
      use_[row] = std::max(mains[row] + kept, made[step] > 0 ? least : 0);
      solar_[row] = made[step] > 0 ? std::max(made[step], use_[row] - mains[row]) : 0;
    }
  }
}

void Splitter::find_appliances(const household::HouseholdModels& models, const LoadSet& without,
                               const Hardware& hardware) {
  appliances_.emplace(models.appliances(), use(), frame_->grid, hardware);
  for (std::size_t output = 0; const Load load : kAppliances) {
    const household::Evidence& evidence = appliances_->evidence(output++);
    const household::Calibration& calibration = models.calibration(load);
    if (calibration.reported)
      findings_[load] = {
          true, without[load] ? 0 : calibration.chance(evidence, static_cast<double>(record_.days.size())), evidence};
  }
}

// It is what is left in a day's quietest hours, once the named loads are off. It may change from week to week.
void Splitter::find_always_on() {
  const Grid& grid = frame_->grid;
  const Grid one_day{grid.step, 0, 0, 1};
  std::array<Column, 3> lows;  // With a tenth of the hours below, with none, and with a quarter.
  lows.fill(Column(grid.days, kMissing));
  for (std::size_t day = 0; day < grid.days; ++day) {
    if (record_day_[day] < 0) continue;
    const StepMatrix named = named_loads(day, 0);
    Column left(named.steps);
    for (int64_t step = 0; step < named.steps; ++step) left[step] = named.at(step, kOther);
    Column hours = means_over(left, one_day, kHour, 0);
    // By day, the use is itself an estimate.
    if (!use_.empty() && !std::isnan(hours[0])) std::fill(hours.begin() + 6, hours.begin() + 20, kMissing);
    const double widened = use_.empty() ? 1 : 2;
    lows[0][day] = quantile(hours, 0.1 * widened), lows[1][day] = quantile(hours, 0),
    lows[2][day] = quantile(hours, 0.25 * widened);
  }
  always_on_ = rolling_median(lows[0]);
  const double mean = std::max(mean_of(always_on_), 1e-6);
  always_on_range_ = {std::min(1.0, mean_of(rolling_median(lows[1])) / mean),
                      std::max(1.0, mean_of(rolling_median(lows[2])) / mean)};
}

/// One of the large loads' series on the grid's steps of one day. Steps shorter than a quarter hour each get its value
/// or, if `smooth`, one between its own and its neighbour's.
Column Splitter::large_series(std::size_t day, int series, bool smooth) const {
  Column quarters(kQuartersPerDay);
  for (int64_t n = 0; n < kQuartersPerDay; ++n)
    quarters[n] = large_.watts.at(int64_t{record_day_[day]} * kQuartersPerDay + n, series);
  const Seconds step = frame_->grid.step;
  Column values = means_over(quarters, {kQuarter, 0, 0, 1}, step, 0);
  for (std::size_t n = 0; smooth && step < kQuarter && n < values.size(); ++n) {
    const double position = std::clamp((static_cast<double>(n) + 0.5) * static_cast<double>(step) / kQuarter - 0.5, 0.0,
                                       kQuartersPerDay - 1.001);
    const auto before = static_cast<std::size_t>(position);
    values[n] =
        std::lerp(quarters[before], quarters[before + 1], static_cast<float>(position - static_cast<double>(before)));
  }
  return values;
}

/// The loads with a name, which leave the power `reserved` alone, and all the rest as `other`.
StepMatrix Splitter::named_loads(std::size_t day, float reserved) const {
  const std::size_t steps = frame_->grid.steps_per_day();
  const auto used = std::span(use()).subspan(day * steps, steps);
  StepMatrix watts(static_cast<int64_t>(steps), kParts);
  Column room(steps);
  for (int64_t step = 0; step < watts.steps; ++step) {
    if (std::isnan(used[step])) continue;
    room[step] = std::max(used[step] - reserved, 0.0F);
    if (!appliances_) continue;
    const std::span own(&watts.at(step, kAppliances.front()), kAppliances.size());
    for (std::size_t n = 0; n < own.size(); ++n)
      own[n] = findings_[kAppliances[n]].counts() ? appliances_->watts(day * steps + step, n) : 0;
    const float sum = std::reduce(own.begin(), own.end());
    for (float& value : own.first(sum > room[step] ? own.size() : 0)) value *= room[step] / sum;
    room[step] = std::max(room[step] - sum, 0.0F);
  }
  if (sees_loads() && record_day_[day] >= 0) place_large_loads(day, room, watts);
  for (int64_t step = 0; step < watts.steps; ++step) {
    const std::span parts(&watts.at(step, 0), kParts);
    parts[kOther] = std::max(used[step] - std::reduce(parts.begin(), parts.end()), 0.0F);
    if (std::isnan(used[step])) std::ranges::fill(parts, kMissing);
  }
  return watts;
}

// The large loads are known by the quarter hour. Within one, they are put where there is room for them.
void Splitter::place_large_loads(std::size_t day, const Column& room, StepMatrix& watts) const {
  constexpr float kPull = 0.02F;  // Towards the loads' shares of the whole record, where this step's say little.
  const Seconds step = frame_->grid.step;
  const double hours = 24 * static_cast<double>(record_.days.size());
  std::vector<Load> loads;
  std::vector<Column> series;
  std::vector<float> means;
  for (const Load load : kLargeUsers) {
    if (!findings_[load].counts()) continue;
    loads.push_back(load);
    series.push_back(large_series(day, static_cast<int>(load)));
    means.push_back(appliances_ ? kPull * static_cast<float>(1000 * findings_[load].evidence.kwh / hours) : 0);
  }
  if (loads.empty()) return;
  const Column usual_room =
      step < kQuarter ? means_over(means_over(room, {step, 0, 0, 1}, kQuarter, 0), {kQuarter, 0, 0, 1}, step, 0) : room;
  const float all_means = std::reduce(means.begin(), means.end());
  for (std::size_t n = 0; n < room.size(); ++n) {
    float wanted = 0;
    for (const Column& one : series) wanted += one[n];
    if (room[n] <= 0 || usual_room[n] <= 0 || wanted + all_means <= 0) continue;
    float sum = room[n] * std::min(1.0F, wanted / usual_room[n]);
    if (appliances_)
      sum = std::lerp(sum,
                      std::min(room[n], appliances_->watts(day * room.size() + n, ApplianceEstimate::kLargeLoadsSum)),
                      kTrustInMinutes);
    for (std::size_t k = 0; k < loads.size(); ++k)
      watts.at(static_cast<int64_t>(n), static_cast<int>(loads[k])) =
          sum * (series[k][n] + means[k]) / (wanted + all_means);
  }
}

StepMatrix Splitter::split_day(std::size_t day) const {
  const float always_on = sees_loads() && !std::isnan(always_on_[day]) ? always_on_[day] : 0;
  StepMatrix watts = named_loads(day, kReservedShare * always_on);
  for (int64_t step = 0; step < watts.steps; ++step) {
    float& other = watts.at(step, kOther);
    if (std::isnan(other)) continue;
    other -= watts.at(step, kAlwaysOn) = std::min(always_on, other);
    const float made = solar_.empty() ? 0 : solar_[day * watts.steps + step];
    watts.at(step, kSolar) = std::isnan(made) ? 0 : made;
  }
  return watts;
}

}  // namespace wattsplit::home
