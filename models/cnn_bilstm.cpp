// Paper 1: a convolution, two bidirectional LSTMs and a dense head, with dropout between them.

#include "models/networks.h"

namespace wattsplit::inline models {
namespace {

class CnnBiLstm : public Network {
 public:
  explicit CnnBiLstm(const NetworkPlan& plan)
      : Network(plan.seed),
        hidden_(plan.settings.at("hidden")),
        dropout_(plan.settings.at("dropout")),
        conv_(parameters, "conv", plan.inputs, plan.integer("filters"), plan.integer("kernel"),
              {.activation = Activation::relu}),
        first_(parameters, "first", plan.integer("filters"), hidden_[0]),
        second_(parameters, "second", 2 * hidden_[0], hidden_[1]),
        head_(parameters, "head", 2 * hidden_[1], plan.targets) {}

  Tensor forward(Tape& tape, const Tensor& x) const override {
    Tensor h = dropout(tape, conv_(tape, x), dropout_[0]);
    h = dropout(tape, first_(tape, h), dropout_[1]);
    h = dropout(tape, second_(tape, h), dropout_[2]);
    return head_(tape, h);
  }

 private:
  std::array<int, 2> hidden_;
  std::array<float, 3> dropout_;
  Conv1d conv_;
  BiLstm first_;
  BiLstm second_;
  Dense head_;
};

}  // namespace

// Paper 1's day windows suit a smart meter's half hours. By the minute, they would be few and very long.
Json cnn_bilstm_settings(Seconds step) {
  if (step >= 10 * kMinute) return Json::object();
  return Json::parse(R"({"window": 128, "stride": 1, "filters": 16, "hidden": [64, 48],
      "dropout": [0, 0.1, 0.1], "train": {"learning_rate": 0.003, "schedule": "cosine", "epochs": 8, "patience": 10}})");
}

std::unique_ptr<Network> make_cnn_bilstm(const NetworkPlan& plan) { return std::make_unique<CnnBiLstm>(plan); }

}  // namespace wattsplit::inline models
