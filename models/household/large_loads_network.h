#pragma once

// The network that tells heating, cooling, water heating, a car and solar power. It takes a whole record at once, and
// twice on its way every step is told a summary of all the others: so what is plain on some days settles the rest.

#include "models/household/day_record.h"
#include "models/household/loads.h"
#include "nn/u_net.h"

namespace wattsplit::household {

class LargeLoadsNetwork : public Network {
 public:
  /// The large loads, and then the solar power that went to the grid unseen, past a meter that counts only imports.
  static constexpr int kSeries = kLargeLoads.size() + 1;
  static constexpr int kUnseenExport = kLargeLoads.size();

  // Where the parts of the output start.
  /// [quarter hours of the step, series], in the record's unit, supposing that the home has the load.
  static constexpr int kPower = 0;
  static constexpr int kPowers = DayChannels::kQuartersPerStep * kSeries;
  /// For each large load, the absolute error to be expected at this step.
  static constexpr int kDoubt = kPower + kPowers;
  /// For each, the logit of the chance that the home has it. It is the same at every step.
  static constexpr int kPresence = kDoubt + kLargeLoads.size();
  static constexpr int kOutputs = kPresence + kLargeLoads.size();

  /// It trains on records of this many days, and a shorter one is repeated to fill them.
  static constexpr int kDays = 48;

  explicit LargeLoadsNetwork(uint64_t seed);

  /// From [homes, half hours, DayChannels::kCount] to [homes, half hours, kOutputs].
  Tensor forward(Tape& tape, const Tensor& x) const override;

 private:
  Layer trunk_;
  Layer power_;
  Layer gate_;
  Layer doubt_;
  Layer presence_;
};

}  // namespace wattsplit::household
