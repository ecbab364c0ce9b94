#include "nn/u_net.h"

#include <numeric>

#include "nn/check.h"
#include "nn/initialisers.h"

namespace wattsplit {

ResidualBlock::ResidualBlock(Parameters& parameters, const std::string& name, int width, int dilation, Padding padding)
    : conv_(parameters, name + ".conv", width, width, 3,
            {.activation = Activation::relu, .dilation = dilation, .padding = padding}) {
  constexpr int kQuieter = 8;  // In variance, than Glorot's rule has it.
  const Shape shape{1, width, width};
  mix_ = parameters.draw(name + ".mix", shape, [&](Random& random) {
    return glorot_uniform(shape, kQuieter * width, kQuieter * width, random);
  });
}

Tensor ResidualBlock::operator()(Tape& tape, const Tensor& x) const {
  return add(tape, x, conv1d(tape, conv_(tape, x), tape.parameter(mix_), {}));
}

UNet::UNet(Parameters& parameters, int inputs, const std::vector<Level>& levels, Layer bottom)
    : bottom_(std::move(bottom)), stride_(stride(levels)) {
  for (int above = inputs; const Level& level : levels) {
    const bool is_first = stages_.empty();
    const std::string name = fmt::format("level{}", stages_.size());
    Stage& stage = stages_.emplace_back(Stage{level.fold});
    stage.down.emplace_back(Conv1d(parameters, name + ".in", level.fold * above, level.width, is_first ? 3 : 1));
    for (const int dilation : level.down) {
      stage.down.emplace_back(
          ResidualBlock(parameters, fmt::format("{}.down{}", name, stage.down.size()), level.width, dilation));
    }
    for (const int dilation : level.up) {
      stage.up.emplace_back(
          ResidualBlock(parameters, fmt::format("{}.up{}", name, stage.up.size()), level.width, dilation));
    }
    if (!is_first) stage.up.emplace_back(Dense(parameters, name + ".out", level.width, level.fold * above));
    above = level.width;
  }
}

// Steps lie one after another in memory, so folding and unfolding are reshapes, and move nothing.
Tensor UNet::operator()(Tape& tape, const Tensor& x) const {
  require(x.shape().time % stride_ == 0, "UNet: {} steps are no multiple of {}", x.shape().time, stride_);
  std::vector<Tensor> found;
  Tensor h = x;
  for (const Stage& stage : stages_) {
    const Shape shape = h.shape();
    h = apply_in_turn(tape, stage.down,
                      reshape(tape, h, {shape.batch, shape.time / stage.fold, shape.channels * stage.fold}));
    found.push_back(h);
  }
  h = apply_in_turn(tape, stages_.back().up, bottom_(tape, h));
  for (auto level = std::ssize(stages_) - 2; level >= 0; --level)
    h = apply_in_turn(tape, stages_[level].up, add(tape, found[level], reshape(tape, h, found[level].shape())));
  return h;
}

int UNet::stride(const std::vector<Level>& levels) {
  int steps = 1;
  for (const Level& level : levels) steps *= level.fold;
  return steps;
}

int UNet::reach(const std::vector<Level>& levels) {
  int steps = 1, reach = 1;
  for (const Level& level : levels) {
    steps *= level.fold;
    reach +=
        steps * (std::reduce(level.down.begin(), level.down.end()) + std::reduce(level.up.begin(), level.up.end()));
  }
  return reach + steps - 1;
}

}  // namespace wattsplit
