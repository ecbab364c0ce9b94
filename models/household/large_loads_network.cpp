#include "models/household/large_loads_network.h"

namespace wattsplit::household {
namespace {

constexpr int kFineWidth = 48;    // By the half hour.
constexpr int kCoarseWidth = 64;  // By two hours, so 12 steps are a day.
constexpr int kSummaryWidth = 96;

/// Finds features at each step, averages them over the record, and gives `outputs` values that hold for all of it.
Layer record_summary(Parameters& parameters, const std::string& name, int inputs, int features, int outputs) {
  const Dense find(parameters, name + ".find", inputs, features, Activation::relu);
  const Dense weigh(parameters, name + ".weigh", features, kSummaryWidth, Activation::relu);
  const Dense tell(parameters, name + ".tell", kSummaryWidth, outputs);
  return [=](Tape& tape, const Tensor& x) {
    return repeat_over_time(tape, tell(tape, weigh(tape, mean_over_time(tape, find(tape, x)))), x.shape().time);
  };
}

Layer with_summaries(Parameters& parameters) {
  std::vector<Layer> layers;
  for (const std::string name : {"summary0", "summary1"}) {
    const Layer summary = record_summary(parameters, name, kCoarseWidth, kSummaryWidth, kCoarseWidth);
    layers.emplace_back([summary](Tape& tape, const Tensor& x) { return add(tape, x, summary(tape, x)); });
    layers.emplace_back(ResidualBlock(parameters, name + ".block", kCoarseWidth, 2));
  }
  return [layers](Tape& tape, const Tensor& x) { return apply_in_turn(tape, layers, x); };
}

}  // namespace

LargeLoadsNetwork::LargeLoadsNetwork(uint64_t seed) : Network(seed) {
  trunk_ = UNet(parameters, DayChannels::kCount,
                {{1, kFineWidth, {1, 2}, {2, 1}}, {4, kCoarseWidth, {1, 3, 12}, {12, 1}}}, with_summaries(parameters));
  power_ = Dense(parameters, "power", kFineWidth, kPowers, Activation::softplus);
  gate_ = Dense(parameters, "gate", kFineWidth, kPowers, Activation::sigmoid);
  doubt_ = Dense(parameters, "doubt", kFineWidth, kLargeLoads.size(), Activation::softplus);
  presence_ = record_summary(parameters, "presence", kFineWidth, kFineWidth, kLargeLoads.size());
}

Tensor LargeLoadsNetwork::forward(Tape& tape, const Tensor& x) const {
  const Tensor h = trunk_(tape, x);
  return concatenate(tape, {multiply(tape, power_(tape, h), gate_(tape, h)), doubt_(tape, h), presence_(tape, h)});
}

}  // namespace wattsplit::household
