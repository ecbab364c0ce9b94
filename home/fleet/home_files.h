#pragma once

// Which homes a folder holds, for `predict --homes`: each file in it is one, and so is each folder.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace wattsplit::home {

/// For each home's name, its entries in the folder: one, unless names clash. Throws InputError if there are none.
std::map<std::string, std::vector<std::string>> list_homes(const std::filesystem::path& folder);

/// A house of UK-DALE or REDD is read as a whole. Any other folder's files may each have their own layout.
std::vector<std::filesystem::path> files_of_home(const std::filesystem::path& home);

/// Changes when the home's files or the `shared` ones do. It goes by sizes and times of change, since checksums would
/// take as long as doing the home again.
std::string stamp_of(const std::filesystem::path& home, const std::vector<std::filesystem::path>& shared);

}  // namespace wattsplit::home
