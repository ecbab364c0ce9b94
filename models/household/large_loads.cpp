#include "models/household/large_loads.h"

#include <algorithm>
#include <cmath>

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
  return estimate;
}

}  // namespace wattsplit::household
