#include "models/default/gated_network.h"

#include <algorithm>

#include "support/error.h"

namespace wattsplit::inline models {

GatedNetwork::GatedNetwork(const Size& size, uint64_t seed) : Network(seed), size_(size) {
  const int channels = size.members * size.width;
  blocks_.emplace_back(parameters, "stem", size.inputs, channels, 3);
  for (int n = 0; n < size.blocks; ++n) {
    blocks_.emplace_back(parameters, fmt::format("block{}", n), channels, channels, 3, 1 << n, size.members);
  }
  power_ = Dense(parameters, "power", channels, size.outputs(), Activation::softplus, size.members);
  gate_ = Dense(parameters, "gate", channels, size.outputs(), Activation::none, size.members);
}

Tensor GatedNetwork::forward(Tape& tape, const Tensor& x) const {
  Tensor h = blocks_.front()(tape, x);
  for (const ConvBlock& block : std::span(blocks_).subspan(1)) h = block(tape, h, h);
  const Tensor logits = gate_(tape, h), power = power_(tape, h);
  return concatenate(tape, {multiply(tape, power, activate(tape, logits, Activation::sigmoid)), logits, power});
}

MeanLoss GatedNetwork::loss(Tape& tape, const Tensor& output, const Tensor& targets, float gate_weight,
                            float power_weight) const {
  const auto part = [&](int n, LossKind kind) {
    const Tensor wanted = slice_channels(tape, targets, n * size_.loads, size_.loads);
    return masked_loss(tape, kind, slice_channels(tape, output, n * size_.outputs(), size_.outputs()),
                       concatenate(tape, std::vector(size_.members, wanted)));
  };
  const MeanLoss estimate = part(0, LossKind::mae);
  const Tensor gate = scale(tape, part(1, LossKind::cross_entropy).mean, gate_weight);
  const Tensor power = scale(tape, part(2, LossKind::mae).mean, power_weight);
  return {add(tape, estimate.mean, add(tape, gate, power)), estimate.count};
}

void GatedNetwork::start_from(const StartingPoint& start, const std::vector<std::string>& loads) {
  Arrays arrays = start.arrays;
  const Arrays initial = parameters.save();
  for (const char* name : {"power.weights", "power.bias", "gate.weights", "gate.bias"}) {  // Each is [rows, loads].
    Array& head = arrays[name] = initial.at(name);
    const std::vector<float>& old = start.arrays.at(name).values;
    const std::size_t rows = head.values.size() / loads.size(), old_loads = start.targets.size();
    if (old.size() != rows * old_loads) throw InputError("its width or its number of members is another");
    for (std::size_t load = 0; load < loads.size(); ++load) {
      const std::size_t same = std::ranges::find(start.targets, loads[load]) - start.targets.begin();
      for (std::size_t row = 0; row < rows && same < old_loads; ++row)
        head.values[row * loads.size() + load] = old[row * old_loads + same];
    }
  }
  parameters.load(arrays);
}

}  // namespace wattsplit::inline models
