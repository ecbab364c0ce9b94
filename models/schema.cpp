#include "models/schema.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "models/validator.h"
#include "support/json.h"
#include "support/names.h"

namespace wattsplit::inline models {
namespace {

// A validator's verdict on a whole spec lists the faults of every alternative, and fills in no defaults. So we walk the
// objects and lists, choosing the alternative that the user meant, and have the validator judge each value on its own.

/// For editors, each of a model's settings is "a range, or else this". We let ranges pass unseen, and need only "this".
Json without_ranges(Json schema) {
  if (!schema.is_structured()) return schema;
  if (schema.contains("anyOf") && schema.at("anyOf").at(0).value("$ref", "") == "#/definitions/range") {
    const Json own = schema.at("anyOf").at(1);
    schema.erase("anyOf");
    schema.update(own);
  }
  for (Json& part : schema) part = without_ranges(std::move(part));
  return schema;
}

const Json& root() {
  static const Json schema = without_ranges(Json::parse(spec_schema()));
  return schema;
}

const Json& resolve(const Json& schema) {
  const Json* target = &schema;
  while (target->contains("$ref"))
    target = &root().at(Json::json_pointer(target->at("$ref").get<std::string>().substr(1)));
  return *target;
}

/// Leaves out the keywords that lead to other values.
bool allows(const Json& schema, const Json& value) {
  nlohmann::json own = schema;
  for (const char* keyword : {"properties", "additionalProperties", "items", "required"}) own.erase(keyword);
  valijson::Schema parsed;
  valijson::SchemaParser().populateSchema(valijson::adapters::NlohmannJsonAdapter(own), parsed);
  const nlohmann::json plain = value;
  return valijson::Validator().validate(parsed, valijson::adapters::NlohmannJsonAdapter(plain), nullptr);
}

std::string brief(const Json& value) {
  const std::string text = value.dump(-1, ' ', true, Json::error_handler_t::replace);
  return text.size() > 60 ? text.substr(0, 57) + "..." : text;
}

std::string describe(const Json& schema) {
  if (schema.contains("enum")) return "one of " + schema.at("enum").dump();
  if (schema.contains("anyOf")) {
    std::set<std::string> forms;
    for (const Json& form : schema.at("anyOf")) forms.insert(describe(resolve(form)));
    return fmt::format("{}", fmt::join(forms, ", or "));
  }
  const std::string type = schema.at("type");
  if (type == "array") {
    const int least = schema.value("minItems", 0), most = schema.at("maxItems");
    return fmt::format("a list of {}{} {}values", least == most ? "" : fmt::format("{} to ", least), most,
                       schema.contains("uniqueItems") ? "different " : "");
  }
  if (type == "object") return schema.contains("minProperties") ? "an object with at least one key" : "an object";
  if (type == "string" || type == "boolean") return type == "string" ? "text" : "true or false";
  if (!schema.contains("maximum") && !schema.contains("exclusiveMaximum")) return "a number";
  const bool above = schema.contains("exclusiveMinimum"), below = schema.contains("exclusiveMaximum");
  return fmt::format("a {} {} {} and {} {}", type == "integer" ? "whole number" : "number",
                     above ? "above" : "at least", schema.at(above ? "exclusiveMinimum" : "minimum").dump(),
                     below ? "below" : "at most", schema.at(below ? "exclusiveMaximum" : "maximum").dump());
}

[[noreturn]] void refuse(const Json& schema, const Json& value, const std::string& path) {
  std::string hint;
  if (schema.contains("enum") && value.is_string()) {
    hint = fmt::format("; did you mean \"{}\"?", nearest_name(value.get<std::string>(), schema.at("enum")));
  }
  throw InputError("{}: {} is not {}{}", path.empty() ? "the spec" : path, brief(value), describe(schema), hint);
}

std::string child(const std::string& path, const std::string& key) { return path.empty() ? key : path + "." + key; }

/// Objects that have a `type` are told apart by it, other objects by their keys, and the rest by their JSON type.
const Json& choose(const Json& schema, const Json& value, const std::string& path) {
  const Json::json_pointer type_name("/properties/type/const");
  const Json* best = nullptr;
  int most_known = -1;
  Json types = Json::array();
  for (const Json& reference : schema.at("anyOf")) {
    const Json& form = resolve(reference);
    if (!allows({{"type", form.at("type")}}, value)) continue;
    if (form.contains(type_name)) {
      if (value.contains("type") && value.at("type") == form.at(type_name)) return form;
      types.push_back(form.at(type_name));
    }
    int known = 0;
    for (const auto& [key, unused] : value.items())
      known += form.contains("properties") && form.at("properties").contains(key);
    if (known > most_known) most_known = known, best = &form;
  }
  if (!types.empty() && !value.contains("type"))
    throw InputError("{}: \"type\" is missing; it is one of {}", path, types.dump());
  if (!types.empty()) refuse({{"enum", types}}, value.at("type"), child(path, "type"));
  if (best == nullptr) refuse(schema, value, path);
  return *best;
}

Json walk(const Json& reference, Json value, const std::string& path);

Json walk_object(const Json& schema, const Json& value, const std::string& path) {
  Json result = Json::object();
  if (!schema.contains("properties")) {
    for (const auto& [key, item] : value.items())
      result[key] = walk(schema.at("additionalProperties"), item, child(path, key));
    return result;
  }
  const Json& properties = schema.at("properties");
  std::vector<std::string> keys;
  for (const auto& [key, unused] : properties.items()) keys.push_back(key);
  for (const auto& [key, unused] : value.items()) {
    if (properties.contains(key)) continue;
    throw InputError("{}: there is no such key; did you mean \"{}\"? The keys here are {}", child(path, key),
                     nearest_name(key, keys), fmt::join(keys, ", "));
  }
  for (const std::string key : schema.value("required", Json::array())) {
    if (!value.contains(key)) throw InputError("{}: this key is required", child(path, key));
  }
  for (const auto& [key, property] : properties.items()) {
    if (!value.contains(key) && !property.contains("default")) continue;
    result[key] = walk(property, value.contains(key) ? value.at(key) : property.at("default"), child(path, key));
  }
  return result;
}

Json walk(const Json& reference, Json value, const std::string& path) {
  if (reference.empty() || (path.starts_with("models.") && is_range(value))) return value;
  if (value.is_object() && reference.contains("default") && reference.at("default").is_object()) {
    Json merged = reference.at("default");  // Each type of model has its own defaults for `train`.
    merged.update(value);
    value = merged;
  }
  const Json& general = resolve(reference);
  const Json& schema = general.contains("anyOf") ? choose(general, value, path) : general;
  if (!allows(schema, value)) refuse(schema, value, path);
  if (value.is_object()) return walk_object(schema, value, path);
  for (std::size_t n = 0; value.is_array() && n < value.size(); ++n) {
    value[n] = walk(schema.at("items"), value[n], fmt::format("{}[{}]", path, n));
  }
  return value;
}

}  // namespace

bool is_range(const Json& value) {
  return value.is_object() && !value.contains("type") &&
         (value.contains("choice") || value.contains("from") || value.contains("to"));
}

Json complete(const Json& value, const std::string& definition, const std::string& path) {
  return walk(definition.empty() ? root() : root().at("definitions").at(definition), value, path);
}

}  // namespace wattsplit::inline models
