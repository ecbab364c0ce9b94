// Paper 2: a denoising autoencoder. To it the mains is a load's own signal, plus the noise of all the others.

#include "models/networks.h"

namespace wattsplit::inline models {
namespace {

class Dae : public Network {
 public:
  explicit Dae(const NetworkPlan& plan)
      : Network(plan.seed),
        corrupt_(plan.settings.at("corruption") == "gaussian" ? gaussian_noise : mask_noise),
        noise_(plan.settings.at("noise")),
        width_(plan.window * plan.integer("filters")),
        conv_in_(parameters, "conv_in", plan.inputs, plan.integer("filters"), plan.integer("kernel")),
        mix_(parameters, "mix", width_, width_, Activation::relu),
        encode_(parameters, "encode", width_, plan.integer("code"), Activation::relu),
        conv_out_(parameters, "conv_out", plan.integer("filters"), plan.targets, plan.integer("kernel")) {
    if (plan.settings.at("tied")) {
      decode_ = TiedDense(parameters, "decode", encode_, Activation::relu);
    } else {
      decode_ = Dense(parameters, "decode", plan.integer("code"), width_, Activation::relu);
    }
  }

  Tensor forward(Tape& tape, const Tensor& x) const override {
    const Tensor features = conv_in_(tape, corrupt_(tape, x, noise_));
    const Tensor code = encode_(tape, mix_(tape, reshape(tape, features, {x.shape().batch, 1, width_})));
    return conv_out_(tape, reshape(tape, decode_(tape, code), features.shape()));
  }

 private:
  Tensor (*corrupt_)(Tape&, const Tensor&, float);
  float noise_;
  int width_;
  Conv1d conv_in_;
  Dense mix_;
  Dense encode_;
  Conv1d conv_out_;
  Layer decode_;
};

}  // namespace

std::unique_ptr<Network> make_dae(const NetworkPlan& plan) { return std::make_unique<Dae>(plan); }

}  // namespace wattsplit::inline models
