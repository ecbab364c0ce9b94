// A network written in a spec as a list of layers, for trying an architecture without compiling.

#include "models/networks.h"

namespace wattsplit::inline models {
namespace {

Activation activation_of(const Json& layer) {
  return named<Activation>(layer.at("activation"), {{"none", Activation::none},
                                                    {"relu", Activation::relu},
                                                    {"sigmoid", Activation::sigmoid},
                                                    {"tanh", Activation::tanh},
                                                    {"softplus", Activation::softplus}});
}

/// Makes layers one after another, and follows the shape of one window through them.
class Builder {
 public:
  Builder(Parameters& parameters, const Shape& input) : parameters_(&parameters), shape_(input) {}

  const Shape& shape() const { return shape_; }

  std::vector<Layer> make_all(const Json& layers, const std::string& prefix) {
    std::vector<Layer> made;
    for (const Json& layer : layers) {
      const std::string name = fmt::format("{}[{}]", prefix, made.size());
      made.push_back(in_context(name, [&] { return make(layer, name); }));
    }
    return made;
  }

 private:
  Layer make(const Json& layer, const std::string& name) {
    const std::string type = layer.at("type");
    const int inputs = shape_.channels;
    if (type == "conv") return make_conv(layer, name);
    if (type == "dense")
      return Dense(*parameters_, name, inputs, shape_.channels = layer.at("units"), activation_of(layer));
    if (type == "lstm") return LstmLayer(*parameters_, name, inputs, shape_.channels = layer.at("hidden"));
    if (type == "bilstm")
      return BiLstm(*parameters_, name, inputs, (shape_.channels = 2 * layer.at("hidden").get<int>()) / 2);
    if (type == "batch_norm") return BatchNormLayer(*parameters_, name, inputs, layer.at("activation") == "relu");
    if (type == "multiscale") return MultiscaleResidual(*parameters_, name, inputs);
    if (type == "dropout") return dropout_layer(layer.at("rate"));
    if (type == "noise") {
      return [deviation = layer.at("deviation").get<float>()](Tape& tape, const Tensor& x) {
        return gaussian_noise(tape, x, deviation);
      };
    }
    if (type == "activation") {
      return [activation = activation_of(layer)](Tape& tape, const Tensor& x) { return activate(tape, x, activation); };
    }
    if (type == "flatten") return make_reshape(1);
    if (type == "reshape") return make_reshape(layer.at("steps"));
    if (type == "residual") return make_residual(layer, name);
    throw InputError("the layer type '{}' is not known to this version", type);
  }

  Layer make_conv(const Json& layer, const std::string& name) {
    const ConvOptions options{
        activation_of(layer), layer.at("stride"), layer.at("dilation"),
        named<Padding>(layer.at("padding"),
                       {{"same", Padding::same}, {"valid", Padding::valid}, {"causal", Padding::causal}})};
    const Shape input = shape_;
    shape_ = {1, options.output_steps(input.time, layer.at("kernel")), layer.at("filters")};
    if (shape_.time < 1) throw InputError("the kernel is longer than the {} steps that reach it", input.time);
    return Conv1d(*parameters_, name, input.channels, shape_.channels, layer.at("kernel"), options);
  }

  Layer make_reshape(int steps) {
    if (shape_.size() % steps != 0) {
      throw InputError("{} steps of {} channels do not divide into {} steps", shape_.time, shape_.channels, steps);
    }
    shape_ = {1, steps, static_cast<int>(shape_.size() / steps)};
    return reshape_layer(steps);
  }

  Layer make_residual(const Json& layer, const std::string& name) {
    const Shape input = shape_;
    std::vector<Layer> inner = make_all(layer.at("layers"), name + ".layers");
    if (shape_ != input) {
      throw InputError("its layers must keep the shape, but turn {} steps of {} channels into {} of {}", input.time,
                       input.channels, shape_.time, shape_.channels);
    }
    return
        [inner = std::move(inner)](Tape& tape, const Tensor& x) { return add(tape, x, apply_in_turn(tape, inner, x)); };
  }

  Parameters* parameters_;
  Shape shape_;
};

}  // namespace

std::unique_ptr<Network> make_layer_list(const NetworkPlan& plan) {
  auto network = std::make_unique<Sequential>(plan.seed);
  Builder builder(network->parameters, {1, plan.window, plan.inputs});
  const Json& layers = plan.settings.at("layers");
  for (Layer& layer : builder.make_all(layers, "layers")) network->add(std::move(layer));
  const bool has_head = builder.shape().channels == plan.targets &&
                        (layers.back().at("type") == "dense" || layers.back().at("type") == "conv");
  if (!has_head) network->add(Dense(network->parameters, "head", builder.shape().channels, plan.targets));
  return network;
}

}  // namespace wattsplit::inline models
