#include "models/default/gated_network.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "nn/u_net.h"
#include "support/error.h"

namespace wattsplit::inline models {
namespace {

Layer dilated_stack(Parameters& parameters, const GatedNetwork::Size& size) {
  const int channels = size.members * size.width;
  std::vector<Layer> layers{ConvBlock(parameters, "stem", size.inputs, channels, 3)};
  for (int n = 0; n < size.blocks; ++n) {
    const ConvBlock block(parameters, fmt::format("block{}", n), channels, channels, 3, 1 << n, size.members);
    layers.emplace_back([block](Tape& tape, const Tensor& h) { return block(tape, h, h); });
  }
  return [layers](Tape& tape, const Tensor& x) { return apply_in_turn(tape, layers, x); };
}

/// By the minute, its levels have steps of 1, 4 and 16 minutes.
std::vector<UNet::Level> u_net_levels(int width) {
  return {{1, width, {1}, {2, 1}}, {4, width * 3 / 2, {1, 2}, {2, 1}}, {4, width * 5 / 2, {1, 2}, {2, 1}}};
}

/// The dilations of the blocks at its bottom. These look only back, for 15 hours by the minute, so they learn what
/// else the home has been doing and do not delay a stream.
constexpr std::array kMemoryDilations = {4, 8, 16};

Layer u_net(Parameters& parameters, const GatedNetwork::Size& size) {
  if (size.members != 1) throw InputError("u_net: it takes one member");
  const std::vector<UNet::Level> levels = u_net_levels(size.width);
  std::vector<Layer> memory;
  memory.reserve(kMemoryDilations.size());
  for (const int dilation : kMemoryDilations) {
    memory.emplace_back(ResidualBlock(parameters, fmt::format("memory{}", memory.size()), levels.back().width, dilation,
                                      Padding::causal));
  }
  return UNet(parameters, size.inputs, levels,
              [memory](Tape& tape, const Tensor& x) { return apply_in_turn(tape, memory, x); });
}

}  // namespace

int GatedNetwork::Size::stride() const { return u_net ? UNet::stride(u_net_levels(width)) : 1; }

Reach GatedNetwork::Size::reach() const {
  if (!u_net) return {1 << blocks, 1 << blocks};
  const int around = UNet::reach(u_net_levels(width));
  return {around + 2 * stride() * std::reduce(kMemoryDilations.begin(), kMemoryDilations.end()), around};
}

GatedNetwork::GatedNetwork(const Size& size, uint64_t seed)
    : Network(seed), size_(size), trunk_(size.u_net ? u_net(parameters, size) : dilated_stack(parameters, size)) {
  const int channels = size.members * size.width;
  power_ = Dense(parameters, "power", channels, size.outputs(), Activation::softplus, size.members);
  gate_ = Dense(parameters, "gate", channels, size.outputs(), Activation::none, size.members);
}

Tensor GatedNetwork::forward(Tape& tape, const Tensor& x) const {
  const Tensor h = trunk_(tape, x);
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
