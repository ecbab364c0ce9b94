#pragma once

// Which homes a folder holds: each file in it is one, and so is each folder.

#include <filesystem>
#include <string>
#include <vector>

#include "support/json_fwd.h"

namespace wattsplit::home {

/// A job for each home, as FleetWork::list gives them, with its "entry" in the folder. `shared` are files that all
/// homes read. Throws InputError if there are no homes, or if the results would go to an `out` within the folder.
std::vector<Json> jobs_for_folder(const std::filesystem::path& folder, const std::vector<std::filesystem::path>& shared,
                                  const std::filesystem::path& out);

/// A house of UK-DALE or REDD is read as a whole. Any other folder's files may each have their own layout.
std::vector<std::filesystem::path> files_of_home(const std::filesystem::path& home);

/// Changes when the home's files or the `shared` ones do. It goes by sizes and times of change, since checksums would
/// take as long as doing the home again.
std::string stamp_of(const std::filesystem::path& home, const std::vector<std::filesystem::path>& shared);

}  // namespace wattsplit::home
