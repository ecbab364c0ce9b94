// Zhang and others' sequence-to-point network (AAAI 2018): five convolutions and a dense layer read a whole window,
// and answer for its middle step.

#include "models/networks.h"

namespace wattsplit::inline models {

std::unique_ptr<Network> make_seq2point(const NetworkPlan& plan) {
  constexpr ConvOptions kOptions{.activation = Activation::relu, .padding = Padding::valid};
  constexpr std::pair<int, int> kFiltersAndTaps[] = {{30, 10}, {30, 8}, {40, 6}, {50, 5}, {50, 5}};
  const Layer drop = dropout_layer(plan.settings.at("dropout"));
  auto network = std::make_unique<Sequential>(plan.seed);
  Shape shape{1, plan.window, plan.inputs};
  for (int n = 0; const auto& [filters, taps] : kFiltersAndTaps) {
    network->add(Conv1d(network->parameters, fmt::format("conv{}", n), shape.channels, filters, taps, kOptions));
    if (++n > 3) network->add(drop);
    shape = {1, kOptions.output_steps(shape.time, taps), filters};
  }
  if (shape.time < 1)
    throw InputError("its convolutions need a window of at least {} steps", plan.window - shape.time + 1);
  network->add(reshape_layer(1));
  network->add(
      Dense(network->parameters, "dense", static_cast<int>(shape.size()), plan.integer("units"), Activation::relu));
  network->add(drop);
  network->add(Dense(network->parameters, "head", plan.integer("units"), plan.targets));
  return network;
}

}  // namespace wattsplit::inline models
