#include "experiments/model_defaults.h"

#include "experiments/schema.h"
#include "kernels/view.h"
#include "support/json.h"

namespace wattsplit {

Json complete_for_data(const Json& given, const std::string& name, Seconds step, int64_t training_steps) {
  Json settings = Json::object();
  // Paper 1's day windows suit a smart meter's half hours. By the minute, they would be few and very long.
  if (given.at("type") == "cnn_bilstm" && step < 10 * kMinute && !given.contains("window")) {
    settings = Json::parse(R"({"window": 128, "stride": 1, "filters": 16, "hidden": [64, 48],
        "dropout": [0, 0.1, 0.1], "train": {"learning_rate": 0.003, "schedule": "cosine", "epochs": 8, "patience": 10}})");
  }
  settings.merge_patch(given);
  settings = complete(settings, "model", "models." + name);

  // The default numbers of epochs are meant for epochs of full length. A short record gets more, for as many updates.
  const Json own = given.value("train", Json::object());
  if (!settings.contains("train") || settings.at("stride") != 1 || is_range(own)) return settings;
  Json& train = settings.at("train");
  if (own.contains("epochs") || own.contains("steps") || own.contains("epoch_steps") || is_range(train.at("batch")))
    return settings;
  const int64_t factor = ceil_div(train.at("epoch_steps").get<int64_t>(), ceil_div(training_steps, train.at("batch")));
  train.at("epochs") = factor * train.at("epochs").get<int64_t>();
  if (!own.contains("patience")) train.at("patience") = factor * train.at("patience").get<int64_t>();
  return settings;
}

}  // namespace wattsplit
