#include "experiments/run/saving.h"

#include "models/features.h"

namespace wattsplit::experiments {
namespace {

/// A model is passed around, so it keeps how its files were laid out, but not where they lay.
Json layout_of(const Spec& spec, std::size_t index) {
  Json home = spec.home(index);
  for (const char* key : {"from", "to", "exclude"}) home.erase(key);
  for (Json& source : home.at("sources"))
    source["file"] = std::filesystem::path(source.at("file").get<std::string>()).filename().string();
  return home;
}

}  // namespace

SavedModel to_saved_model(const Experiment& experiment, const Json& settings, std::unique_ptr<Model> model) {
  const Spec& spec = experiment.spec();
  Json description{{"model", settings},
                   {"inputs", spec.inputs_of(settings)},
                   {"targets", spec.targets()},
                   {"fsr", spec.json.at("fsr")}};
  for (std::size_t n = 0; n < spec.home_count(); ++n) description["homes"].push_back(layout_of(spec, n));
  description["mean_watts"] = mean_magnitude(experiment.homes().front().frame.column("mains"));
  description["excluded"] = Json::array();
  for (const HomeData& home : experiment.homes()) {
    for (const ExcludedDay& day : home.excluded)
      description["excluded"].push_back({{"day", format_date(day.day)}, {"watts", day.watts}});
  }
  return {std::move(description), std::move(model)};
}

}  // namespace wattsplit::experiments
