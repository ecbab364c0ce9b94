#include "support/json_files.h"

#include <algorithm>

#include "support/files.h"
#include "support/json.h"

namespace wattsplit {

std::string dump_json(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void write_json(const std::filesystem::path& file, const Json& json) { write_file(file, dump_json(json, 2) + "\n"); }

std::optional<Json> read_json(const std::filesystem::path& file) {
  if (!std::filesystem::exists(file)) return std::nullopt;
  const std::string text = read_file(file, std::size_t{1} << 30);
  return in_context(file.string(), [&] { return parse_json(text); });
}

std::string first_difference(const Json& before, const Json& now) {
  const nlohmann::json patch = nlohmann::json::diff(before, now);
  std::string path = patch.empty() ? "" : patch[0].at("path").get<std::string>().substr(1);
  std::ranges::replace(path, '/', '.');
  return path;
}

}  // namespace wattsplit
