#pragma once

#include <filesystem>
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

/// The path of the first difference, such as "models.tiny.filters"; empty if there is none. The order of keys does not
/// count.
std::string first_difference(const Json& before, const Json& now);

}  // namespace wattsplit
