#pragma once

#include "nn/ops.h"

namespace wattsplit {

/// A function from [batch, time, inputs] to [batch, time or less, outputs], with its weights.
class Network {
 public:
  explicit Network(uint64_t seed) : parameters(seed) {}
  virtual ~Network() = default;
  virtual Tensor forward(Tape& tape, const Tensor& x) const = 0;

  Parameters parameters;
};

/// Any of layers.h, or a lambda around ops.
using Layer = std::function<Tensor(Tape&, const Tensor&)>;

inline Tensor apply_in_turn(Tape& tape, const std::vector<Layer>& layers, Tensor x) {
  for (const Layer& layer : layers) x = layer(tape, x);
  return x;
}

class Sequential : public Network {
 public:
  using Network::Network;

  void add(Layer layer) { layers_.push_back(std::move(layer)); }
  std::size_t size() const { return layers_.size(); }
  Tensor forward(Tape& tape, const Tensor& x) const override { return apply_in_turn(tape, layers_, x); }

 private:
  std::vector<Layer> layers_;
};

}  // namespace wattsplit
