#pragma once

// Results that have to outlast a kill, as lines of JSON. Each ends in the key "checksum", which covers the text before
// it, so that damage is found and not built upon.

#include <filesystem>
#include <functional>
#include <string>

#include "support/json_fwd.h"

namespace wattsplit::jobs {

/// `entry` is an object that is not empty. The line has no end.
std::string checked_line(const Json& entry);
/// The entry again. Throws InputError if the text is damaged. One without a checksum is taken as it is.
Json parse_checked(std::string_view text);

/// Calls `visit` with each entry of a log, if the file exists. An InputError gets the file and the line. A last line
/// that a kill cut short is removed from the file, so that the log can go on.
void resume_log(const std::filesystem::path& file, const std::function<void(const Json&)>& visit);
/// The entry is on the disk when this returns.
void append_to_log(const std::filesystem::path& file, const Json& entry);

}  // namespace wattsplit::jobs
