// On a CPU, a window's output has the same bits in any batch. Streaming prediction relies on that.

#include "nn/layers.h"
#include "tests/devices.h"

namespace wattsplit {
namespace {

void expect_the_same_in_any_batch(Device& device, int steps, int width) {
  constexpr int kWindows = 37, kInputs = 3;
  Sequential network(1);
  Parameters& parameters = network.parameters;
  network.add(ConvBlock(parameters, "stem", kInputs, width, 3, /*dilation=*/4));
  network.add(MultiscaleResidual(parameters, "module", width));
  network.add(BiLstm(parameters, "memory", width, width));
  network.add(reshape_layer(1));
  network.add(Dense(parameters, "head", 2 * width * steps, 101, Activation::tanh));
  std::vector<float> x(kWindows * steps * kInputs);
  for (float& value : x) value = parameters.random().normal();

  Weights weights(device, parameters);
  const auto last_window = [&](int batch, int runs) {
    Tape tape(weights, Tape::kPrediction);
    const Shape shape{batch, steps, kInputs};
    const Tensor output = network.forward(tape, tape.constant(shape, std::span(x).last(shape.size())));
    const Program program = tape.compile();
    for (int run = 0; run < runs; ++run) program();
    const std::vector<float> y = tape.read(output);
    return std::vector(y.end() - 101, y.end());
  };
  const std::vector<float> alone = last_window(1, 1);
  // From its second run on, a program keeps its weights packed.
  for (const int batch : {1, 2, 3, 7, 16, 17, kWindows})
    EXPECT_EQ(last_window(batch, 3), alone) << "in a batch of " << batch;
}

TEST(BatchIndependence, HoldsOnEachInstructionSet) {
  for (const char* name : {"cpu", "avx2", "portable"}) {
    SCOPED_TRACE(name);
    const auto device = open_test_device(name);
    if (!device) continue;
    expect_the_same_in_any_batch(*device, 5, 52);
    expect_the_same_in_any_batch(*device, 23, 13);
    expect_the_same_in_any_batch(*device, 70, 9);  // The head's weights are large enough to be streamed.
  }
}

}  // namespace
}  // namespace wattsplit
