// Paper 3's baseline: stacked LSTMs and a dense head.

#include "models/networks.h"

namespace wattsplit::inline models {

std::unique_ptr<Network> make_plain_lstm(const NetworkPlan& plan) {
  auto network = std::make_unique<Sequential>(plan.seed);
  int channels = plan.inputs;
  for (const int hidden : plan.settings.at("hidden")) {
    network->add(LstmLayer(network->parameters, fmt::format("lstm{}", network->size()), channels, hidden));
    channels = hidden;
  }
  network->add(Dense(network->parameters, "head", channels, plan.targets));
  return network;
}

}  // namespace wattsplit::inline models
