#include "models/saved_model.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/checksum.h"
#include "models/features.h"
#include "models/schema.h"
#include "models/shipped_models.h"

namespace wattsplit::inline models {
namespace {

SavedModel parse_shipped(const ShippedModel& shipped) {
  SavedModel saved = SavedModel::parse(Safetensors::parse(shipped.bytes));
  Json source{{"file", ""}, {"columns", Json::object()}};
  for (const std::string& name : columns_for(saved.inputs())) source["columns"][name] = name;
  const Json home{{"step", format_duration(saved.step())}, {"sources", Json::array({source})}};
  saved.description["homes"] = Json::array({home});
  saved.description["excluded"] = Json::array();
  saved.description["follows_stamps"] = true;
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
  verify_checksum(stored);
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

Safetensors SavedModel::stored() const {
  return with_checksum(
      {{{"format_version", std::to_string(kFormatVersion)}, {"wattsplit", description.dump()}}, model->save()});
}

HomeSpec SavedModel::home(std::size_t index) const {
  HomeSpec spec(description.at("homes").at(index), targets(), "");
  spec.keep_only(columns_for(inputs()));
  return spec;
}

}  // namespace wattsplit::inline models
