// A new network from the ops, trained with the library's own loop: a gated convolution learns to pick the short, tall
// pulses out of a signal that also has a slow swell.

#include <fmt/core.h>

#include "nn/layers.h"
#include "optim/trainer.h"

using namespace wattsplit;

class GatedConv : public Network {
 public:
  GatedConv()
      : Network(/*seed=*/0),
        value_(parameters, "value", 1, 16, 9, {.activation = Activation::tanh}),
        gate_(parameters, "gate", 1, 16, 9, {.activation = Activation::sigmoid}),
        head_(parameters, "head", 16, 1) {}

  // There is no backward pass to write: each op tells the tape its own rule.
  Tensor forward(Tape& tape, const Tensor& x) const override {
    return head_(tape, multiply(tape, value_(tape, x), gate_(tape, x)));
  }

 private:
  Conv1d value_;
  Conv1d gate_;
  Dense head_;
};

int main() {
  constexpr int kRows = 20'000, kWindow = 64;
  Random random(1);
  std::vector<float> signal(kRows), pulses(kRows);
  for (int t = 0; t < kRows; ++t) {
    pulses[t] = random.uniform() < 0.05 ? 2 : 0;
    signal[t] = pulses[t] + std::sin(0.02F * static_cast<float>(t));
  }

  const auto device = count_gpus() > 0 ? open_cuda(0) : open_cpu(1);
  Arena memory(*device);
  Examples training{{memory.upload<float>(signal), kRows, 1, 1}, {memory.upload<float>(pulses), kRows, 1, 1}};
  Examples validation = training;
  for (int start = 0; start + kWindow <= kRows; start += kWindow)
    (start < 0.8 * kRows ? training : validation).starts.push_back(start);

  GatedConv network;
  Trainer trainer(network, *device, {kWindow, 0, kWindow}, training, validation,
                  {.schedule = {.rate = 0.01F}, .batch = 16, .epochs = 40});
  trainer.run();
  const float first = trainer.history().front().validation,
              best = trainer.history()[trainer.kept_epoch() - 1].validation;
  fmt::print("On {}, the validation loss fell from {:.4f} to {:.4f}.\n", device->description(), first, best);
  return best < first / 10 ? 0 : 1;
}
