#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "support/json_fwd.h"

namespace wattsplit {

/// Users' headers and file names need not be UTF-8, so other bytes are replaced and do not throw. With no `indent` the
/// text is one line.
std::string dump_json(const Json& json, int indent = -1);

/// Whole or not at all.
void write_json(const std::filesystem::path& file, const Json& json);
/// Nothing if there is no such file.
std::optional<Json> read_json(const std::filesystem::path& file);

/// Calls `visit` with each line of a log, if the file exists. An InputError gets the file and the line. A last line
/// that a kill cut short is removed from the file, so that the log can go on.
void resume_json_log(const std::filesystem::path& file, const std::function<void(const Json&)>& visit);

}  // namespace wattsplit
