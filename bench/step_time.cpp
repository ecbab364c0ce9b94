// Times a network's training step and its inference on random data, and prints them as JSON.
//
//   bench_step_time cpu|cuda THREADS SECONDS '{"model": {"type": "mlstm"}, "batch": 64, "steps": 128, "inputs": 1,
//   "targets": 5}'...

#include <cstdio>

#include "bench/timing.h"
#include "experiments/schema.h"
#include "models/network_model.h"
#include "models/networks.h"

namespace wattsplit {
namespace {

Tensor random_tensor(Tape& tape, const Shape& shape) {
  Random random(0);
  std::vector<float> values(shape.size());
  for (float& value : values) value = static_cast<float>(random.uniform());
  return tape.constant(shape, values);
}

Json measure(Device& device, const Json& work, int burst, double seconds) {
  const Json settings = complete(work.at("model"), "model");
  const Shape input{work.at("batch"), work.at("steps"), work.at("inputs")};
  const auto network = make_network({settings, input.time, input.channels, work.at("targets"), 0});
  Weights weights(device, network->parameters);
  const auto time = [&](Tape& tape) {
    return median_microseconds(tape.compile(), [&] { device.synchronize(); }, burst, seconds);
  };

  Tape training(weights, {});
  const TrainingOptions options = training_options(settings.at("train"));
  Optimiser optimiser(weights, options.rule, {});
  const Tensor y = network->forward(training, random_tensor(training, input));
  optimiser.minimise(training, masked_loss(training, options.loss, y, random_tensor(training, y.shape())));

  Tape inference(weights, Tape::kInference);
  network->forward(inference, random_tensor(inference, input));
  return {{"device", device.description()}, {"train_us", time(training)}, {"infer_us", time(inference)}};
}

}  // namespace
}  // namespace wattsplit

int main(int argc, char** argv) try {
  using namespace wattsplit;
  if (argc < 5) throw InputError("usage: bench_step_time cpu|cuda THREADS SECONDS WORK...");
  const bool gpu = argv[1] == std::string_view("cuda");
  const auto device = gpu ? open_cuda(0) : open_cpu(std::stoi(argv[2]));
  for (int n = 4; n < argc; ++n)
    std::puts(measure(*device, parse_json(argv[n]), gpu ? 20 : 1, std::stod(argv[3])).dump().c_str());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
