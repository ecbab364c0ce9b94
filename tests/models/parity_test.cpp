// Ten Adam steps of each paper's network and of the default one, through the real training loop, against PyTorch's.
// tests/oracles/network_parity.py makes the fixtures. WATTSPLIT_PARITY may name a folder of others, at full size say.

#include "models/default/gated_network.h"
#include "models/network_model.h"
#include "models/networks.h"
#include "models/schema.h"
#include "tests/devices.h"

namespace wattsplit {
namespace {

void expect_parity(Device& device, const std::string& type) {
  const char* other = std::getenv("WATTSPLIT_PARITY");
  const std::filesystem::path folder = other != nullptr ? other : WATTSPLIT_FIXTURES "/parity";
  const Safetensors fixture = Safetensors::read(folder / (type + ".safetensors"));
  const Json settings = complete(parse_json(fixture.metadata.at("model")), "model");
  const Array &x = fixture.arrays.at("x"), &y = fixture.arrays.at("y");
  const int batch = x.shape[0], steps = x.shape[1], inputs = x.shape[2], targets = y.shape[2];
  TrainingOptions options = training_options(settings.at("train"));
  std::unique_ptr<Network> network;
  if (type == "default") {
    auto gated =
        std::make_unique<GatedNetwork>(GatedNetwork::Size{inputs, targets / GatedNetwork::kParts, settings.at("width"),
                                                          settings.at("blocks"), settings.at("members")},
                                       0);
    options.objective = [&settings, own = gated.get()](Tape& tape, const Tensor& output, const Tensor& wanted) {
      return own->loss(tape, output, wanted, settings.at("gate_weight"), settings.at("power_weight"));
    };
    network = std::move(gated);
  } else {
    network = make_network({settings, steps, inputs, targets, 0});
  }
  network->parameters.load(fixture.arrays);

  Arena memory(device);
  Examples examples{{memory.upload<float>(x.values), batch * steps, inputs, inputs},
                    {memory.upload<float>(y.values), batch * steps, targets, targets}};
  for (int n = 0; n < batch; ++n) examples.starts.push_back(n * steps);
  options.batch = batch;
  options.steps = 10;
  Trainer trainer(*network, device, {steps, 0, steps}, examples, {}, options);
  trainer.run();
  double worst = 0;
  for (int step = 0; step < 10; ++step) {
    const float ours = trainer.history().at(step).training, theirs = fixture.arrays.at("losses").values[step];
    EXPECT_TRUE(close({&ours, 1}, {&theirs, 1}, 1e-4)) << "the loss at step " << step;
    worst = std::max<double>(worst, std::abs(ours / theirs - 1));
  }
  testing::Test::RecordProperty("worst_relative_error", fmt::format("{:.1e}", worst));

  Weights weights(device, network->parameters);
  Tape tape(weights, Tape::kInference);
  EXPECT_TRUE(close(tape.read(network->forward(tape, tape.constant({batch, steps, inputs}, x.values))),
                    fixture.arrays.at("prediction").values, 1e-3));
}

WATTSPLIT_ON_EACH_DEVICE(Parity);

TEST_P(Parity, CnnBiLstm) { expect_parity(*device, "cnn_bilstm"); }
TEST_P(Parity, Dae) { expect_parity(*device, "dae"); }
TEST_P(Parity, MLstm) { expect_parity(*device, "mlstm"); }
TEST_P(Parity, Default) { expect_parity(*device, "default"); }

}  // namespace
}  // namespace wattsplit
