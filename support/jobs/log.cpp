#include "support/jobs/log.h"

#include <cstring>
#include <fstream>

#include "support/digest.h"
#include "support/files.h"
#include "support/json.h"
#include "support/json_files.h"

namespace wattsplit::jobs {
namespace {

constexpr std::string_view kChecksumKey = R"(,"checksum":")";

std::string checksum_of(std::string_view text) {
  Digest digest("SHA256");
  digest.add(std::as_bytes(std::span(text)));
  return digest.finish().substr(0, 8);
}

}  // namespace

std::string checked_line(const Json& entry) {
  std::string text = dump_json(entry);
  text.pop_back();  // The closing brace.
  return fmt::format("{}{}{}\"}}", text, kChecksumKey, checksum_of(text));
}

Json parse_checked(std::string_view text) {
  Json entry = parse_json(text);
  if (!entry.contains("checksum")) return entry;
  if (entry.at("checksum") != checksum_of(text.substr(0, text.rfind(kChecksumKey))))
    throw InputError("it does not match its checksum; delete it, and its work is done again");
  entry.erase("checksum");
  return entry;
}

void resume_log(const std::filesystem::path& file, const std::function<void(const Json&)>& visit) {
  if (!std::filesystem::exists(file)) return;
  std::ifstream lines(file, std::ios::binary);
  std::size_t whole_bytes = 0, number = 0;
  for (std::string line; std::getline(lines, line) && !lines.eof(); whole_bytes += line.size() + 1)
    in_context(fmt::format("{}, line {}", file.string(), ++number), [&] { visit(parse_checked(line)); });
  if (!lines.eof()) throw InputError("{}: cannot read it: {}", file.string(), std::strerror(errno));
  std::filesystem::resize_file(file, whole_bytes);
}

void append_to_log(const std::filesystem::path& file, const Json& entry) {
  append_to_file(file, checked_line(entry) + '\n');
}

}  // namespace wattsplit::jobs
