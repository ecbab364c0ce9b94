#include "models/household/large_loads.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/error.h"

namespace wattsplit::household {
namespace {

using Net = LargeLoadsNetwork;
constexpr int kLongestPiece = 500;  // Days.
/// In a piece whose logit is below this, the home did not have the load yet, or no longer.
constexpr float kAbsentLogit = -1.5F;

/// `count` of the record's days, repeated if they are fewer than the network is used to.
DayRecord piece_of(const DayRecord& record, std::size_t first, std::size_t count) {
  DayRecord piece{.step = record.step, .utc_offset = record.utc_offset, .place = record.place, .metered_days = count};
  for (std::size_t repeats = (Net::kDays + count - 1) / count; repeats > 0; --repeats) {
    const auto append = [&](auto& to, const auto& from, std::size_t per_day) {
      std::ranges::copy(std::span(from).subspan(first * per_day, count * per_day), std::back_inserter(to));
    };
    append(piece.days, record.days, 1);
    append(piece.watts, record.watts, kQuartersPerDay);
    append(piece.celsius, record.celsius, kQuartersPerDay);
  }
  return piece;
}

std::vector<float> run(const Net& network, Weights& weights, const StepMatrix& inputs) {
  Tape tape(weights, Tape::kPrediction);
  const Tensor x = tape.constant({1, static_cast<int>(inputs.steps), inputs.channels}, inputs.values);
  std::vector<float> outputs = tape.read(network.forward(tape, x));
  // Every step has a part in the presence, so one that is not a number shows there.
  if (!std::isfinite(outputs[Net::kPresence]))
    throw InputError("the network's output is not a number; are the readings in the right unit?");
  return outputs;
}

// A car charges at one power, which the network only comes near at each step. The whole record gives it: it is the
// level at which the middle of the energy flows. A home with two chargers, or one that follows the sun, has no such
// level and is left alone.
void level_car(StepMatrix& watts, const DayRecord& record) {
  constexpr float kNear = 0.15F, kFrom = 0.7F, kTo = 1.3F;
  Column charging;
  for (int64_t quarter = 0; quarter < watts.steps; ++quarter) {
    if (watts.at(quarter, kEv) > 200) charging.push_back(watts.at(quarter, kEv));
  }
  if (charging.empty()) return;
  std::ranges::sort(charging);
  std::vector<double> energy_up_to(charging.size());
  std::inclusive_scan(charging.begin(), charging.end(), energy_up_to.begin(), std::plus(), 0.0);
  const float level =
      charging[std::ranges::lower_bound(energy_up_to, 0.55 * energy_up_to.back()) - energy_up_to.begin()];
  double near = 0;
  for (const float power : charging) near += std::abs(power - level) < kNear * level ? power : 0;
  if (near < energy_up_to.back() / 2) return;
  const float floor = night_floor(record.watts, kQuartersPerDay);
  for (int64_t quarter = 0; quarter < watts.steps; ++quarter) {
    float& power = watts.at(quarter, kEv);
    const float room = record.watts[quarter] + watts.at(quarter, kSolar) - floor;
    if (power > kFrom * level && power < kTo * level && room > 0.95F * level) power = level;
  }
}

}  // namespace

LargeLoadsEstimate estimate_large_loads(const Net& network, const DayRecord& record, const Hardware& hardware) {
  constexpr std::size_t kLarge = kLargeLoads.size();
  const auto days = static_cast<int>(record.days.size());
  LargeLoadsEstimate estimate{{int64_t{days} * kQuartersPerDay, Net::kSeries}};
  estimate.logits.fill(-HUGE_VAL);
  std::array<double, kLarge> sizes{};
  Weights weights(*hardware.device, network.parameters);
  const int per_piece = ceil_div(days, ceil_div(days, kLongestPiece));
  for (int first = 0; first < days; first += per_piece) {
    hardware.check_in();
    const int count = std::min(per_piece, days - first);
    const DayChannels channels(piece_of(record, first, count));
    const std::vector<float> outputs = run(network, weights, channels.values);
    std::array<float, Net::kSeries> units{};
    for (std::size_t load = 0; load < kLarge; ++load) {
      const float logit = outputs[Net::kPresence + load];
      estimate.logits[load] = std::max<double>(estimate.logits[load], logit);
      units[load] = count < days && logit < kAbsentLogit ? 0 : channels.unit;
    }
    units[Net::kUnseenExport] = units[kSolar];
    float* watts = &estimate.watts.at(int64_t{first} * kQuartersPerDay, 0);
    for (int step = 0; step < count * kQuartersPerDay / DayChannels::kQuartersPerStep; ++step) {
      const float* output = &outputs[static_cast<std::size_t>(step) * Net::kOutputs];
      for (int n = 0; n < Net::kPowers; ++n) *watts++ = output[Net::kPower + n] * units[n % Net::kSeries];
      for (std::size_t load = 0; load < kLarge; ++load) {
        estimate.doubts[load] += output[Net::kDoubt + load] * units[load];
        sizes[load] += output[Net::kPower + load] * units[load];
      }
    }
  }
  for (std::size_t load = 0; load < kLarge; ++load) estimate.doubts[load] /= std::max(sizes[load], 1.0);
  level_car(estimate.watts, record);
  return estimate;
}

}  // namespace wattsplit::household
