#include "models/defaults.h"

#include "kernels/view.h"
#include "models/default/default_model.h"
#include "models/networks.h"
#include "models/schema.h"
#include "support/json.h"

namespace wattsplit::inline models {

Json complete_for_data(const Json& given, const std::string& name, Seconds step, int64_t training_steps) {
  Json settings = given.at("type") == "default" ? default_model_settings(step, training_steps) : Json::object();
  if (given.contains(Json::json_pointer("/train/epochs")) && settings.contains("train")) settings["train"]["steps"] = 0;
  if (given.at("type") == "cnn_bilstm" && !given.contains("window")) settings = cnn_bilstm_settings(step);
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

}  // namespace wattsplit::inline models
