#include "support/json_files.h"

#include <cstring>
#include <fstream>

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

void resume_json_log(const std::filesystem::path& file, const std::function<void(const Json&)>& visit) {
  if (!std::filesystem::exists(file)) return;
  std::ifstream lines(file, std::ios::binary);
  std::size_t whole_bytes = 0, number = 0;
  for (std::string line; std::getline(lines, line) && !lines.eof(); whole_bytes += line.size() + 1)
    in_context(fmt::format("{}, line {}", file.string(), ++number), [&] { visit(parse_json(line)); });
  if (!lines.eof()) throw InputError("{}: cannot read it: {}", file.string(), std::strerror(errno));
  std::filesystem::resize_file(file, whole_bytes);
}

}  // namespace wattsplit
