#pragma once

#include <filesystem>
#include <vector>

#include "support/files.h"
#include "support/json_fwd.h"

namespace wattsplit::jobs {

/// One process's hold on a folder of results. The folder is new, or holds this same work: so nothing else is ever
/// overwritten, and the same command goes on after a kill.
class ResumableFolder {
 public:
  /// `work` says what is to be done, and is kept in the file `record` below `root`. Throws FolderInUse if another
  /// process holds the folder, or if it holds anything else.
  ResumableFolder(const std::filesystem::path& root, const std::filesystem::path& record, const Json& work);

  bool resumed() const { return resumed_; }

 private:
  FolderLock lock_;
  bool resumed_ = false;
};

/// The first `most` of the files below a folder.
std::vector<std::filesystem::path> files_below(const std::filesystem::path& folder, std::size_t most);

}  // namespace wattsplit::jobs
