#include "experiments/model_defaults.h"

#include <algorithm>
#include <bit>

#include "experiments/schema.h"
#include "kernels/view.h"
#include "support/json.h"

namespace wattsplit {
namespace {

/// The default model sees two hours either way in a fine record, which takes in a washer's cycle. In a coarse one no
/// appliance has a shape, so it sees over a day, and is told the hour. Its loads follow the weather, so they are
/// swapped less; and since such a record is short, there is time for an ensemble. Its training goes over the record
/// some hundreds of times, up to a fixed amount of work.
Json default_model_for(Seconds step, int64_t training_steps) {
  const bool fine = step < 10 * kMinute;
  const int64_t passes = fine ? 600 : 250;
  const int blocks = std::clamp<int>(std::bit_width<uint64_t>(ceil_div((fine ? 2 : 32) * kHour, step) - 1), 2, 11);
  const int window = (fine ? 4 : 2) << blocks, batch = std::max(2, (fine ? 4096 : 1024) / window);
  const int longer = ceil_div(window * batch, 4096);  // At a few seconds, two windows are more than the usual batch.
  return {
      {"window", window},
      {"extra_inputs", fine || step >= kDay ? Json::array() : Json::array({"calendar.hour", "calendar.hour_of_day"})},
      {"floor", std::clamp<Seconds>((fine ? 1 : 8) * kHour / step, 2, window)},
      {"blocks", blocks},
      {"width", fine ? 48 : 32},
      {"members", fine ? 1 : 16},
      {"gate_weight", fine ? 0.2 : 0.03},
      {"power_weight", fine ? 0.05 : 0.01},
      {"remix", fine ? Json::object() : Json{{"swap", 0.2}, {"background", 0.7}, {"decoys", 0.3}}},
      {"train",
       {{"batch", batch},
        {"epoch_steps", 200 / longer},
        {"steps", std::clamp<int64_t>(passes * training_steps / (window * batch), 1000, 6000 / longer)}}}};
}

}  // namespace

Json complete_for_data(const Json& given, const std::string& name, Seconds step, int64_t training_steps) {
  Json settings = given.at("type") == "default" ? default_model_for(step, training_steps) : Json::object();
  if (given.contains(Json::json_pointer("/train/epochs")) && settings.contains("train")) settings["train"]["steps"] = 0;
  // Paper 1's day windows suit a smart meter's half hours. By the minute, they would be few and very long.
  if (given.at("type") == "cnn_bilstm" && step < 10 * kMinute && !given.contains("window")) {
    settings = Json::parse(R"({"window": 128, "stride": 1, "filters": 16, "hidden": [64, 48],
        "dropout": [0, 0.1, 0.1], "train": {"learning_rate": 0.003, "schedule": "cosine", "epochs": 8, "patience": 10}})");
  }
  settings.merge_patch(given);
  settings = complete(settings, "model", "models." + name);

  // The default numbers of epochs are meant for epochs of full length. A short record gets more, for as many updates.
  const Json own = given.value("train", Json::object());
  if (!settings.contains("stride") || settings.at("stride") != 1 || is_range(own)) return settings;
  Json& train = settings.at("train");
  if (own.contains("epochs") || own.contains("steps") || own.contains("epoch_steps") || is_range(train.at("batch")))
    return settings;
  const int64_t factor = ceil_div(train.at("epoch_steps").get<int64_t>(), ceil_div(training_steps, train.at("batch")));
  train.at("epochs") = factor * train.at("epochs").get<int64_t>();
  if (!own.contains("patience")) train.at("patience") = factor * train.at("patience").get<int64_t>();
  return settings;
}

}  // namespace wattsplit
