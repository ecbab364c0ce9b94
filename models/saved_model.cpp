#include "models/saved_model.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/checksum.h"
#include "models/features.h"
#include "models/schema.h"
#include "models/shipped_models.h"

namespace wattsplit::inline models {
namespace {

constexpr const char* kUkHomes = "uk-homes";

/// It is the shipped network of appliances, cut down to its first five.
SavedModel uk_homes() {
  constexpr int64_t kKept = 5;
  Safetensors stored = Safetensors::parse(shipped_file("appliances.safetensors"));
  Json description = parse_json(stored.metadata.at("wattsplit"));
  Json& targets = description.at("targets");
  const auto all = std::ssize(targets);
  targets.erase(targets.begin() + kKept, targets.end());
  description["follows_stamps"] = true;
  for (const char* name : {"power.weights", "power.bias", "gate.weights", "gate.bias", "standby"}) {
    Array& head = stored.arrays.at(name);  // [rows, targets]
    int64_t place = 0;
    std::erase_if(head.values, [&](float) { return place++ % all >= kKept; });
    head.shape.back() = kKept;
  }
  stored.metadata["wattsplit"] = description.dump();
  stored.metadata.erase("sha256");
  SavedModel saved = SavedModel::parse(stored);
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
    if (file == kUkHomes) return uk_homes();
    throw InputError("{}: there is no such file, and the shipped model is {}", file.string(), kUkHomes);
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
