#include "experiments/spec/spec.h"

#include <algorithm>
#include <regex>

#include "data/table/text.h"
#include "models/schema.h"
#include "support/files.h"
#include "support/names.h"

namespace wattsplit::experiments {
namespace {

constexpr std::size_t kMostSpecBytes = 4 << 20;
constexpr double kDefaultOnWatts = 10;

/// The value at a path such as "models.a.hidden[0]" or "models.a.hidden.0", which is made if need be.
Json& value_at(Json& json, std::string_view path) {
  Json* value = &json;
  for (int depth = 0; !path.empty(); ++depth) {
    if (depth == kDeepestJson) throw InputError("its path is more than {} keys deep", kDeepestJson);
    const std::string key(path.substr(0, path.find_first_of(".[]")));
    path.remove_prefix(std::min(path.find_first_not_of(".[]", key.size()), path.size()));
    if (value->is_object() || key.empty() || !std::ranges::all_of(key, is_digit)) {
      value = &(*value)[key];
    } else if (const double index = std::strtod(key.c_str(), nullptr); index <= static_cast<double>(value->size())) {
      value = &(*value)[static_cast<std::size_t>(index)];
    } else {
      throw InputError("the list has {} value(s), so the next is [{}]", value->size(), value->size());
    }
  }
  return *value;
}

/// PATH=VALUE. A value that is not JSON is taken as text, so it needs no quotes.
void apply_setting(Json& json, const std::string& setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos || equals == 0) throw InputError("it has no path and value, as in seeds=[0,1]");
  const std::string text = setting.substr(equals + 1);
  const bool is_json = Json::accept(text) || text.starts_with('[') || text.starts_with('{');
  value_at(json, std::string_view(setting).substr(0, equals)) = is_json ? parse_json(text) : Json(text);
}

Names keys_of(const Json& object) {
  Names keys;
  for (const auto& [key, unused] : object.items()) keys.push_back(key);
  return keys;
}

void select_models(Json& models, const Names& wanted) {
  const Names names = keys_of(models);
  for (const std::string& name : wanted) {
    if (!models.contains(name))
      throw InputError("there is no model \"{}\"; did you mean \"{}\"?", name, nearest_name(name, names));
  }
  for (const std::string& name : names) {
    if (!wanted.empty() && std::ranges::count(wanted, name) == 0) models.erase(name);
    // A model's name becomes a file's.
    if (name.size() > 100 || !std::regex_match(name, std::regex("[A-Za-z0-9_][A-Za-z0-9_.+-]*"))) {
      throw InputError(
          "models.{}: a name has up to 100 letters, digits and _ . + -, and starts with none of the last three", name);
    }
  }
}

void check_names(Spec& spec) {
  const Names targets = spec.targets();
  for (const auto& [name, settings] : spec.json.at("models").items()) {
    const Names inputs = spec.inputs_of(settings);
    if (std::ranges::count(inputs, "mains") == 0) throw InputError("inputs: \"mains\" must be one of them");
    for (const std::string& target : targets) {
      if (std::ranges::count(inputs, target) + std::ranges::count(inputs, "fsr." + target) == 0) continue;
      throw InputError("\"{}\" is a target, so it cannot be an input of the model {}", target, name);
    }
  }
  for (const std::string& target : targets) {
    if (target == "time" || target == "home")
      throw InputError("targets: \"{}\" is taken by a column of the predictions", target);
    spec.json.at("on_watts").emplace(target, kDefaultOnWatts);
  }
  for (const std::string& name : keys_of(spec.json.at("on_watts"))) {
    const auto has_column = [&](const Json& source) { return source.at("columns").contains(name); };
    if (std::ranges::count(targets, name) > 0 || std::ranges::any_of(spec.home(0).at("sources"), has_column)) continue;
    throw InputError("on_watts.{}: there is no such target; did you mean \"{}\"?", name, nearest_name(name, targets));
  }
  std::set<std::string> homes;
  for (std::size_t n = 0; n < spec.home_count(); ++n) {
    if (!homes.insert(spec.home_name(n)).second)
      throw InputError("data: two homes are named \"{}\"", spec.home_name(n));
  }
}

}  // namespace

Spec Spec::read(const std::filesystem::path& file, const SpecOverrides& overrides) {
  const std::string text = read_file(file, kMostSpecBytes);
  Spec spec = in_context(file.string(), [&] { return from_json(parse_json(text), file.parent_path(), overrides); });
  spec.origin = file.string();
  return spec;
}

Spec Spec::from_json(Json json, const std::filesystem::path& folder, const SpecOverrides& overrides) {
  if (json.is_object() && !json.contains("models")) json["models"] = {{"default", {{"type", "default"}}}};
  for (const std::string& setting : overrides.settings)
    in_context("--set " + setting.substr(0, 200), [&] { apply_setting(json, setting); });
  const auto data_dir = overrides.data_dir.value_or(folder / complete(json).value("data_dir", "."));
  json["data_dir"] = std::filesystem::weakly_canonical(std::filesystem::absolute(data_dir)).string();
  if (overrides.start_from) json["start_from"] = *overrides.start_from;
  if (json.contains("start_from")) {  // What is not a file may be a shipped model's name.
    const auto file = (overrides.start_from ? "" : folder) / json.at("start_from").get<std::filesystem::path>();
    if (std::filesystem::exists(file)) json["start_from"] = std::filesystem::canonical(file).string();
  }
  Spec spec{complete(json), "the spec", json.at("models")};
  select_models(spec.json.at("models"), overrides.models);
  check_names(spec);
  return spec;
}

Names Spec::inputs_of(const Json& settings) const {
  Names inputs = json.at("inputs");
  const Json extra = settings.value("extra_inputs", Json::array());
  // While it is a choice to search, all of its options are wanted.
  for (const Json& option : extra.is_object() ? extra.value("choice", Json::array()) : Json::array({extra})) {
    for (const std::string name : option) {
      if (std::ranges::count(inputs, name) == 0) inputs.push_back(name);
    }
  }
  return inputs;
}

std::string Spec::home_place(std::size_t index) const {
  return origin + (json.at("data").is_array() ? fmt::format(": data[{}]", index) : ": data");
}

HomeSpec Spec::home_spec(std::size_t index) const {
  HomeSpec spec = in_context(home_place(index),
                             [&] { return HomeSpec(home(index), targets(), json.at("data_dir").get<std::string>()); });
  for (Source& source : spec.home.sources) source.look_in(tables);
  spec.home.follows_stamps = !by_first_rules;
  return spec;
}

}  // namespace wattsplit::experiments
