#include "experiments/saved_model.h"

#include <fmt/format.h>

#include <algorithm>

#include "experiments/features.h"
#include "experiments/schema.h"
#include "experiments/shipped_models.h"

namespace wattsplit {
namespace {

/// A model is passed around, so it keeps how its files were laid out, but not where they lay.
Json layout_of(const Spec& spec, std::size_t index) {
  Json home = spec.home(index);
  for (const char* key : {"from", "to", "exclude"}) home.erase(key);
  for (Json& source : home.at("sources"))
    source["file"] = std::filesystem::path(source.at("file").get<std::string>()).filename().string();
  return home;
}

SavedModel parse_shipped(const ShippedModel& shipped) {
  SavedModel saved = SavedModel::parse(Safetensors::parse(shipped.bytes));
  Json source{{"file", ""}, {"columns", Json::object()}};
  for (const std::string& name : columns_for(saved.inputs())) source["columns"][name] = name;
  const Json home{{"step", format_duration(saved.step())}, {"sources", Json::array({source})}};
  saved.description["homes"] = Json::array({home});
  saved.description["excluded"] = Json::array();
  saved.shipped = true;
  return saved;
}

}  // namespace

SavedModel SavedModel::parse(const Safetensors& stored) {
  if (!stored.metadata.contains("wattsplit") || !stored.metadata.contains("format_version"))
    throw InputError("it is not a wattsplit model");
  if (const std::string& version = stored.metadata.at("format_version");
      version != std::to_string(SavedModel::kFormatVersion)) {
    throw InputError("its format is version {}, and this wattsplit reads version {}; upgrade it", version,
                     SavedModel::kFormatVersion);
  }
  SavedModel saved{complete(parse_json(stored.metadata.at("wattsplit")), "saved_model")};
  const HomeSpec home = saved.home(0);
  if (!home.home.step || saved.targets().empty() || std::ranges::count(saved.inputs(), "mains") == 0) {
    throw InputError("its header lacks the step, the mains or the targets");
  }
  saved.model =
      make_model(saved.description.at("model"), make_signature(saved.inputs(), saved.targets(), home, *home.home.step));
  saved.model->load(stored.arrays);
  return saved;
}

SavedModel SavedModel::read(const std::filesystem::path& file) {
  if (std::error_code ignored;
      !std::filesystem::exists(file, ignored) || std::filesystem::is_directory(file, ignored)) {
    std::string names;
    for (const ShippedModel& shipped : shipped_models()) {
      if (file == shipped.name) return parse_shipped(shipped);
      names += fmt::format("{}{}", names.empty() ? "; those are " : ", ", shipped.name);
    }
    throw InputError("{}: there is no such file, and no shipped model of that name{}", file.string(), names);
  }
  const Safetensors stored = Safetensors::read(file);
  return in_context(file.string(), [&] { return parse(stored); });
}

SavedModel SavedModel::of(const Experiment& experiment, const Json& settings, std::unique_ptr<Model> model) {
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

Safetensors SavedModel::stored() const {
  return {{{"format_version", std::to_string(kFormatVersion)}, {"wattsplit", description.dump()}}, model->save()};
}

HomeSpec SavedModel::home(std::size_t index) const {
  HomeSpec spec(description.at("homes").at(index), targets(), "");
  spec.keep_only(columns_for(inputs()));
  return spec;
}

}  // namespace wattsplit
