#include <cmath>

#include "experiments/household/lessons.h"
#include "experiments/household/made_up_home.h"
#include "models/checksum.h"
#include "models/default/gated_network.h"
#include "models/default/labels.h"
#include "models/default/mains_channels.h"
#include "models/saved_model.h"
#include "models/scaler.h"
#include "models/schema.h"

namespace wattsplit::household {
namespace {

constexpr int kOutputs = kAppliances.size() + 1;
/// A usual home's mean and deviation.
constexpr float kMeanWatts = 450, kUnitWatts = 700;
/// How much each output counts in each of the network's three parts. Unweighted, the fridge and the large loads,
/// which are on for half of the time, would drown out a kettle, whose gate would never open.
constexpr std::array<float, GatedNetwork::kParts * kOutputs> kGradientWeights = {
    // kettle, fridge, microwave, washer, dishwasher, dryer, shower, large loads
    1.5F, 6,    2,  2, 1.5F, 0.7F, 0.3F, 0.3F,   // The estimate
    8,    0.8F, 10, 3, 3,    3,    6,    0.4F,   // The gate
    10,   4,    10, 4, 3,    2,    3,    0.3F};  // The power

/// x itself, but each channel's gradient is multiplied by its weight.
Tensor with_weighted_gradient(Tape& tape, const Tensor& x) {
  std::vector<float> all(x.shape().size());
  for (std::size_t n = 0; n < all.size(); ++n) all[n] = kGradientWeights[n % kGradientWeights.size()];
  const Tensor fixed = stop_gradient(tape, x);
  return add(tape, fixed, multiply(tape, subtract(tape, x, fixed), tape.constant(x.shape(), all)));
}

class AppliancesLesson : public Lesson {
 public:
  AppliancesLesson(const std::vector<RealRecord>& library, const Json& settings, uint64_t seed)
      : settings_(complete(settings, "model")),
        window_(settings_.at("window")),
        radius_(settings_.at("floor")),
        homes_(library),
        network_({MainsChannels::kCount, kOutputs, settings_.at("width"), settings_.at("blocks"), 1,
                  settings_.value("u_net", false)},
                 seed) {
    constexpr float kMostlyOff = -3;
    Parameters& parameters = network_.parameters;
    std::fill_n(&parameters.values()[parameters.index(parameters.named().at("gate.bias"))], kOutputs, kMostlyOff);
  }

  Network& network() override { return network_; }

  Example draw(Random& random) const override {
    const int steps = window_ + 2 * radius_;
    MadeUpHome home = homes_.draw(ceil_div(steps, static_cast<int>(kMinutesPerDay)), random);
    const int64_t first = random.below(std::ssize(home.record.watts) - steps + 1);
    Example example{{window_, MainsChannels::kCount}, {window_, GatedNetwork::kParts * kOutputs}};
    MainsChannels{radius_, kUnitWatts}.write(std::span(home.record.watts).subspan(first, steps),
                                             example.inputs.values.data(), MainsChannels::kCount);
    Trace large{Column(home.record.watts.size())};
    for (const Load load : kLargeUsers) large.add({home.loads[load]});
    for (int output = 0; output < kOutputs; ++output) {
      const bool is_large = output == kAppliances.size();
      const Column& watts = is_large ? large.watts : home.loads[kAppliances[output]];
      const float on = is_large ? 10 * kOnShare : kOnShare;  // A heat pump idles at more than a lamp draws.
      for (int step = 0; step < window_; ++step) {
        const float power = watts.empty() ? kMissing : watts[first + radius_ + step] / kUnitWatts;
        GatedNetwork::set_targets(example.targets, step, output, power, on);
      }
    }
    return example;
  }

  MeanLoss loss(Tape& tape, const Tensor& output, const Tensor& targets) const override {
    return network_.loss(tape, with_weighted_gradient(tape, output), targets, settings_.at("gate_weight"),
                         settings_.at("power_weight"));
  }

  // It is a default model like any other, so it can be followed live and fine-tuned.
  Safetensors stored() const override {
    Names targets;
    for (const Load load : kAppliances) targets.emplace_back(kLoadNames[load]);
    targets.emplace_back("large_loads");
    const Json source{{"file", ""}, {"columns", {{"mains", "mains"}}}};
    const Json description{{"model", settings_},
                           {"inputs", {"mains"}},
                           {"targets", targets},
                           {"fsr", Json::object()},
                           {"homes", {{{"step", "1min"}, {"sources", {source}}}}},
                           {"mean_watts", kMeanWatts},
                           {"excluded", Json::array()}};
    Arrays arrays = network_.parameters.save();
    arrays["scaler.inputs"] = Scaler{{kMeanWatts}, {kUnitWatts}}.save();
    arrays["standby"] = {{kOutputs}, std::vector<float>(kOutputs)};
    return with_checksum(
        {{{"format_version", std::to_string(SavedModel::kFormatVersion)}, {"wattsplit", description.dump()}}, arrays});
  }

 private:
  Json settings_;
  int window_;
  int radius_;
  FineHomes homes_;
  GatedNetwork network_;
};

}  // namespace

std::unique_ptr<Lesson> appliances_lesson(const std::vector<RealRecord>& library, const Json& settings, uint64_t seed) {
  return std::make_unique<AppliancesLesson>(library, settings, seed);
}

}  // namespace wattsplit::household
