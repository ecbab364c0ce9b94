#include <cmath>

#include "experiments/household/lessons.h"
#include "experiments/household/made_up_home.h"
#include "models/checksum.h"
#include "models/household/large_loads_network.h"
#include "support/statistics.h"

namespace wattsplit::household {
namespace {

using Net = LargeLoadsNetwork;
constexpr int kLarge = kLargeLoads.size();

// The targets' parts: the powers, each times its weight; those weights, of which 0 marks a load that is not known; and
// for each load, whether the home has it, and 0 where it has or NaN.
constexpr int kWeights = Net::kPowers, kHas = 2 * Net::kPowers, kZeroIfHas = kHas + kLarge,
              kTargets = kZeroIfHas + kLarge;

/// A load that a home lacks is dropped by its chance, so the powers learn mostly from homes that have it.
constexpr float kWeightIfLacking = 0.3F;
constexpr std::array<float, Net::kSeries> kSeriesWeights = {1.2F, 1.2F, 1, 1.2F, 1.2F, 0.4F};
/// Below this mean power over the record, a home is not said to have the load.
constexpr double kLeastMeanWatts = 12;

class LargeLoadsLesson : public Lesson {
 public:
  LargeLoadsLesson(const std::vector<RealRecord>& library, uint64_t seed) : homes_(library), network_(seed) {}

  Network& network() override { return network_; }

  Example draw(Random& random) const override {
    const MadeUpHome home = homes_.draw(Net::kDays, random);
    DayChannels channels(home.record);
    StepMatrix targets(channels.values.steps, kTargets);
    for (int series = 0; series < Net::kSeries; ++series) {
      const Column& watts = series == Net::kUnseenExport ? home.unseen_export : home.loads[kLargeLoads[series]];
      const double mean = mean_of(watts);
      const float weight = watts.empty() ? 0 : kSeriesWeights[series] * (mean > 0 ? 1 : kWeightIfLacking);
      // A load that barely ran, or only idled, could be called either way.
      const bool plainly_has = mean > kLeastMeanWatts && std::ranges::max(watts) > 200;
      const float has = plainly_has ? 1 : mean == 0 ? 0 : kMissing;
      for (int64_t step = 0; step < targets.steps; ++step) {
        for (int quarter = 0; quarter < DayChannels::kQuartersPerStep && weight > 0; ++quarter) {
          const int channel = quarter * Net::kSeries + series;
          targets.at(step, channel) = weight * watts[step * DayChannels::kQuartersPerStep + quarter] / channels.unit;
          targets.at(step, kWeights + channel) = weight;
        }
        if (series == Net::kUnseenExport) continue;
        targets.at(step, kHas + series) = has;
        targets.at(step, kZeroIfHas + series) = plainly_has ? 0 : kMissing;
      }
    }
    return {std::move(channels.values), std::move(targets)};
  }

  // The absolute error alone would teach each step's median, whose sum runs low. So the error of the whole record's
  // energy counts too. The doubt learns the size of the error that is left, and does not steer the powers.
  MeanLoss loss(Tape& tape, const Tensor& output, const Tensor& targets) const override {
    const auto part = [&](const Tensor& x, int first, int count) { return slice_channels(tape, x, first, count); };
    const Tensor wanted = part(targets, 0, Net::kPowers);
    const Tensor power = multiply(tape, part(output, Net::kPower, Net::kPowers), part(targets, kWeights, Net::kPowers));
    const MeanLoss steps = masked_loss(tape, LossKind::mae, power, wanted);
    const Tensor energy =
        masked_loss(tape, LossKind::mae, mean_over_time(tape, power), mean_over_time(tape, wanted)).mean;
    const Tensor presence =
        masked_loss(tape, LossKind::cross_entropy, part(output, Net::kPresence, kLarge), part(targets, kHas, kLarge))
            .mean;

    const Tensor error = subtract(tape, stop_gradient(tape, part(power, 0, kLarge)), part(wanted, 0, kLarge));
    const Tensor size =
        add(tape, activate(tape, error, Activation::relu), activate(tape, scale(tape, error, -1), Activation::relu));
    const Tensor doubt = masked_loss(tape, LossKind::mse, part(output, Net::kDoubt, kLarge),
                                     add(tape, size, part(targets, kZeroIfHas, kLarge)))
                             .mean;

    Tensor total = steps.mean;
    for (const auto& [term, weight] : {std::pair(energy, 0.25F), {presence, 0.03F}, {doubt, 0.02F}})
      total = add(tape, total, scale(tape, term, weight));
    return {total, steps.count};
  }

  Safetensors stored() const override { return with_checksum({{}, network_.parameters.save()}); }

 private:
  CoarseHomes homes_;
  Net network_;
};

}  // namespace

std::unique_ptr<Lesson> large_loads_lesson(const std::vector<RealRecord>& library, uint64_t seed) {
  return std::make_unique<LargeLoadsLesson>(library, seed);
}

}  // namespace wattsplit::household
