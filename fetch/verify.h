#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "fetch/fetch.h"

namespace wattsplit::inline downloads {

/// Why the file at `path` is not `expected`, such as "it has 5 bytes, not 7". Nothing if it may well be.
std::optional<std::string> find_mismatch(const std::filesystem::path& path, const RemoteFile& expected,
                                         const FetchOptions& options);

/// How much it means that `find_mismatch` found nothing.
FileCheck strongest_check(const RemoteFile& expected);

}  // namespace wattsplit::inline downloads
