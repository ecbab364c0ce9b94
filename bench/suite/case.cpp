#include "bench/suite/case.h"

#include <map>
#include <sstream>

#include "models/default/gated_network.h"
#include "models/networks.h"
#include "models/schema.h"

namespace wattsplit::bench {
namespace {

using Builder = std::function<std::unique_ptr<Network>(const Case&)>;

struct Kind {
  const char* defaults;
  Builder build;
};

/// A network of the one layer that make(case, parameters, input channels) returns.
template <class Make>
Builder one_layer(Make make) {
  return [make](const Case& test) -> std::unique_ptr<Network> {
    auto network = std::make_unique<Sequential>(0);
    network->add(make(test, network->parameters, test.integer("inputs")));
    return network;
  };
}

Layer dense_layer(const Case& test, Parameters& parameters, int inputs) {
  return Conv1d(parameters, "layer", inputs, test.integer("outputs"), 1, {}, /*with_bias=*/false);
}

Layer conv_layer(const Case& test, Parameters& parameters, int inputs) {
  return Conv1d(parameters, "layer", inputs, test.integer("outputs"), test.integer("taps"),
                {.activation = Activation::relu, .dilation = test.integer("dilation")});
}

Layer lstm_layer(const Case& test, Parameters& parameters, int inputs) {
  const int directions = test.integer("directions");
  if (directions > 2) throw InputError("an LSTM has 1 or 2 directions");
  return LstmLayer(parameters, "layer", inputs, test.integer("hidden"), directions, directions == 2);
}

Layer norm_layer(const Case& /*test*/, Parameters& parameters, int inputs) {
  return BatchNormLayer(parameters, "layer", inputs, /*relu=*/true);
}

Layer multiscale_layer(const Case& /*test*/, Parameters& parameters, int inputs) {
  return MultiscaleResidual(parameters, "layer", inputs);
}

Layer tanh_layer(const Case& /*test*/, Parameters& /*parameters*/, int /*inputs*/) {
  return [](Tape& tape, const Tensor& x) { return activate(tape, x, Activation::tanh); };
}

Layer drop_layer(const Case& /*test*/, Parameters& /*parameters*/, int /*inputs*/) { return dropout_layer(0.25F); }

/// Blocks of relu(batch_norm(conv(x)) + x) whose dilation doubles, between a stem and a head. Its `groups` are stacks
/// side by side, each of that `width`.
std::unique_ptr<Network> dilated_stack(const Case& test) {
  auto network = std::make_unique<Sequential>(0);
  Parameters& parameters = network->parameters;
  const int groups = test.integer("groups"), channels = groups * test.integer("width");
  network->add(ConvBlock(parameters, "stem", test.integer("inputs"), channels, 3));
  for (int n = 0; n < test.integer("blocks"); ++n) {
    const ConvBlock block(parameters, fmt::format("block{}", n), channels, channels, 3, 1 << n % 12, groups);
    network->add([block](Tape& tape, const Tensor& x) { return block(tape, x, x); });
  }
  network->add(Dense(parameters, "head", channels, test.integer("targets")));
  return network;
}

std::unique_ptr<Network> default_network(const Case& test) {
  return std::make_unique<GatedNetwork>(
      GatedNetwork::Size{test.integer("inputs"), test.integer("targets"), test.integer("width"), test.integer("blocks"),
                         test.integer("members")},
      0);
}

std::unique_ptr<Network> spec_model(const Case& test) {
  Json model = test.settings;
  for (const char* key : {"batch", "steps", "inputs", "targets"}) model.erase(key);
  model["type"] = test.kind;
  return make_network(
      {complete(model, "model"), test.integer("steps"), test.integer("inputs"), test.integer("targets"), 0});
}

const std::map<std::string, Kind>& kinds() {
  static const std::map<std::string, Kind> all{
      {"dense", {"batch=64 steps=1 inputs=1024 outputs=1024", one_layer(dense_layer)}},
      {"conv", {"batch=64 steps=128 inputs=40 outputs=40 taps=5 dilation=1", one_layer(conv_layer)}},
      {"lstm", {"batch=32 steps=48 inputs=128 hidden=128 directions=2", one_layer(lstm_layer)}},
      {"batch_norm", {"batch=64 steps=128 inputs=40", one_layer(norm_layer)}},
      {"multiscale", {"batch=64 steps=128 inputs=40", one_layer(multiscale_layer)}},
      {"tanh", {"batch=32 steps=48 inputs=256", one_layer(tanh_layer)}},
      {"dropout", {"batch=32 steps=48 inputs=256", one_layer(drop_layer)}},
      {"cnn_bilstm",
       {"batch=32 steps=48 inputs=28 targets=1 filters=8 kernel=5 hidden=[48,48] dropout=[0.15,0.45,0.2]", spec_model}},
      {"dae", {"batch=64 steps=128 inputs=4 targets=1 filters=8 code=128", spec_model}},
      {"mlstm", {"batch=64 steps=128 inputs=1 targets=5 width=40", spec_model}},
      {"default", {"batch=8 steps=512 inputs=4 targets=5 width=48 blocks=7 members=1", default_network}},
      {"dilated", {"batch=32 steps=256 inputs=4 targets=4 width=48 blocks=8 groups=1", dilated_stack}}};
  return all;
}

Json parse_settings(std::istream&& words) {
  Json settings = Json::object();
  for (std::string word; words >> word;) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) throw InputError("'{}' is not of the form setting=value", word);
    settings[word.substr(0, equals)] = parse_json(word.substr(equals + 1));
  }
  return settings;
}

}  // namespace

Case::Case(const std::string& line) : text(line) {
  in_context(line, [&] {
    std::istringstream words(line);
    std::string pass_name;
    words >> kind >> pass_name;
    if (!kinds().contains(kind)) throw InputError("the kinds, with their defaults, are:\n{}", describe_kinds());
    const std::map<std::string, Pass> passes{
        {"infer", Pass::infer}, {"gradient", Pass::gradient}, {"train", Pass::train}};
    if (!passes.contains(pass_name)) throw InputError("the second word must be infer, gradient or train");
    pass = passes.at(pass_name);
    settings = parse_settings(std::istringstream(kinds().at(kind).defaults));
    const Json given = parse_settings(std::move(words));
    for (const auto& [key, value] : given.items()) {
      if (!settings.contains(key)) throw InputError("{} has these settings: {}", kind, kinds().at(kind).defaults);
      const int most = key == "groups" || key == "taps" || key == "blocks" ? 1 << 10 : 1 << 20;
      if (settings[key].is_number() && !(value.is_number_integer() && value >= 1 && value <= most))
        throw InputError("{} must be a whole number from 1 to {}", key, most);
      settings[key] = value;
    }
    if (1.0 * integer("batch") * integer("steps") * integer("inputs") > 0x1p30)
      throw InputError("the input is past the limit of 2^30 values");
  });
}

std::unique_ptr<Network> Case::build() const {
  auto network = in_context(text, [&] { return kinds().at(kind).build(*this); });
  // Biases and statistics start as zeros and ones, which would let a contender that ignores them pass its check.
  Arrays arrays = network->parameters.save();
  for (auto& [name, array] : arrays) {
    if (array.shape[0] > 1 || array.shape[1] > 1) continue;
    for (float& value : array.values) value += static_cast<float>(network->parameters.random().uniform(-0.1, 0.1));
  }
  network->parameters.load(arrays);
  return network;
}

std::string describe_kinds() {
  std::string lines;
  for (const auto& [name, kind] : kinds()) lines += fmt::format("  {:11} {}\n", name, kind.defaults);
  return lines;
}

std::vector<std::string> standard_cases() {
  std::vector<std::string> cases{"dropout gradient"};
  for (const char* pass : {"infer", "gradient"}) {
    for (const char* kind : {"dense", "conv", "batch_norm", "multiscale", "tanh", "lstm"})
      cases.push_back(fmt::format("{} {}", kind, pass));
    cases.push_back(fmt::format("lstm {} batch=64 steps=128 inputs=40 hidden=40 directions=1", pass));
  }
  // The ends of paper 1's search space, and the four winners of its Table 6.
  for (const char* shape : {"filters=8 hidden=[48,48]", "filters=13 hidden=[88,64]", "filters=12 hidden=[56,120]",
                            "filters=8 hidden=[120,80]", "filters=9 hidden=[80,128]", "filters=16 hidden=[128,128]"})
    cases.push_back(fmt::format("cnn_bilstm train {}", shape));
  cases.insert(cases.end(), {"dae train", "mlstm train", "default train", "dilated train"});
  for (const int batch : {1, 256}) {
    for (const char* shape : {"filters=8 hidden=[48,48]", "filters=8 hidden=[120,80]"})
      cases.push_back(fmt::format("cnn_bilstm infer batch={} {}", batch, shape));
    for (const char* kind : {"dae", "mlstm", "dilated"}) cases.push_back(fmt::format("{} infer batch={}", kind, batch));
  }
  return cases;
}

}  // namespace wattsplit::bench
