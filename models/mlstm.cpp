// Paper 3: multiscale residual modules, a shared LSTM whose input is reused, and a branch for each target.

#include "models/networks.h"

namespace wattsplit::inline models {
namespace {

class MLstm : public Network {
 public:
  explicit MLstm(const NetworkPlan& plan) : Network(plan.seed) {
    const int width = plan.integer("width");
    features_.emplace_back(ConvBlock(parameters, "stem", plan.inputs, width, 3));
    for (int n = 0; n < plan.integer("blocks"); ++n) {
      features_.emplace_back(MultiscaleResidual(parameters, fmt::format("block{}", n), width));
    }
    features_.emplace_back(Dense(parameters, "project", width, width));
    shared_ = LstmLayer(parameters, "shared", width, width);
    // The branches are the groups of one op, so each depth of all of them is one call.
    for (int n = 0; n < plan.integer("branch_layers"); ++n) {
      branches_.emplace_back(LstmLayer(parameters, fmt::format("branches{}", n), width, width, plan.targets));
    }
    branches_.emplace_back(
        Dense(parameters, "heads", plan.targets * width, plan.targets, Activation::none, plan.targets));
  }

  Tensor forward(Tape& tape, const Tensor& x) const override {
    const Tensor features = apply_in_turn(tape, features_, x);
    return apply_in_turn(tape, branches_, add(tape, features, shared_(tape, features)));
  }

 private:
  std::vector<Layer> features_;
  Layer shared_;
  std::vector<Layer> branches_;
};

}  // namespace

std::unique_ptr<Network> make_mlstm(const NetworkPlan& plan) { return std::make_unique<MLstm>(plan); }

}  // namespace wattsplit::inline models
