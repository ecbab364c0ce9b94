#include "experiments/spec/starting_point.h"

#include <fmt/ranges.h>

#include "models/saved_model.h"
#include "models/schema.h"

namespace wattsplit::experiments {
namespace {

constexpr double kShareOfRate = 0.2;
constexpr int kMostTuningSteps = 1000;

Json fine_tuning_settings(Json settings) {
  Json& train = settings.at("train");
  train.at("learning_rate") = train.at("learning_rate").get<double>() * kShareOfRate;
  train.at("steps") = std::min(train.at("steps").get<int>(), kMostTuningSteps);
  return settings;
}

}  // namespace

StartingPoint adopt_starting_point(Spec& spec, Names& notes) {
  const SavedModel saved = SavedModel::read(spec.json.at("start_from").get<std::string>());
  const Json& trained = saved.description.at("model");
  if (!trained.contains("train"))
    throw InputError("only a network can be fine-tuned, and this is a {}", trained.at("type").dump());

  for (const auto& [name, settings] : spec.json.at("models").items()) {
    Json& given = spec.given_models.at(name);
    if (name == "default" && given.at("type") == "default") given.erase("type");  // As in a spec that names no model.
    Json tuned = fine_tuning_settings(trained);
    tuned.merge_patch(given);
    if (tuned.at("type") != trained.at("type"))
      throw InputError("its type is {}, but that of models.{} is {}", trained.at("type").dump(), name,
                       tuned.at("type").dump());
    settings = complete(given = tuned, "model", "models." + name);
  }

  if (spec.json.at("inputs") != Json(saved.inputs()))
    notes.push_back(
        fmt::format("The inputs are those of the model to start from: {}.", fmt::join(saved.inputs(), ", ")));
  spec.json.at("inputs") = saved.inputs();
  spec.json.at("fsr") = saved.description.at("fsr");
  const Seconds step = *saved.home(0).home.step;
  for (std::size_t n = 0; n < spec.home_count(); ++n) {
    Json& home = spec.home(n);
    const Seconds own = home.contains("step") ? parse_duration(home.at("step").get<std::string>()) : step;
    if (own > step)
      throw InputError("it takes a reading every {}, but the spec's step is {}", format_duration(step),
                       format_duration(own));
    if (own < step)
      notes.push_back(fmt::format("The step is {}, as in the model to start from.", format_duration(step)));
    home["step"] = format_duration(step);
  }
  return {saved.model->save(), saved.targets()};
}

}  // namespace wattsplit::experiments
