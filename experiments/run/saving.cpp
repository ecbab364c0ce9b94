#include "experiments/run/saving.h"

#include "models/features.h"

#include <cmath>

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

/// For each column that is the air's temperature: its scale, and about how warm it got.
Json temperatures_of(const Experiment& experiment, const Names& columns) {
  Json all = Json::object();
  for (const std::string& name : columns) {
    std::optional<TemperatureScale> stated;
    float warmest = -INFINITY;
    for (const HomeData& home : experiment.homes()) {
      const auto facts = home.frame.weather.find(name);
      if (facts == home.frame.weather.end() || !facts->second.thermometer) continue;
      if (!stated) stated = facts->second.thermometer->stated;
      warmest = std::max(warmest, facts->second.thermometer->warmest);
    }
    const TemperatureScale scale = stated.value_or(likeliest_scale(warmest));
    if (is_air_temperature(to_celsius(warmest, scale)))
      all[name] = {{"scale", scale_name(scale)}, {"warmest", 5 * std::round(warmest / 5)}};
  }
  return all;
}

}  // namespace

SavedModel to_saved_model(const Experiment& experiment, const Json& settings, std::unique_ptr<Model> model) {
  const Spec& spec = experiment.spec();
  Json description{{"model", settings},
                   {"inputs", spec.inputs_of(settings)},
                   {"targets", spec.targets()},
                   {"fsr", spec.json.at("fsr")}};
  for (std::size_t n = 0; n < spec.home_count(); ++n) description["homes"].push_back(layout_of(spec, n));
  // Two digits are enough to tell a wrong unit by.
  description["mean_watts"] =
      std::stod(fmt::format("{:.1e}", mean_magnitude(experiment.homes().front().frame.column("mains"))));
  description["follows_stamps"] = !spec.by_first_rules;
  description["temperatures"] = temperatures_of(experiment, columns_for(spec.inputs_of(settings)));
  std::set<std::string> excluded;  // In an order that tells nothing either.
  for (const HomeData& home : experiment.homes()) excluded.insert(home.excluded.begin(), home.excluded.end());
  description["excluded"] = excluded;
  return {std::move(description), std::move(model)};
}

}  // namespace wattsplit::experiments
