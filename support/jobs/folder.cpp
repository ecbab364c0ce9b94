#include "support/jobs/folder.h"

#include <algorithm>

#include "support/json.h"
#include "support/json_files.h"

namespace wattsplit::jobs {

namespace fs = std::filesystem;

std::vector<fs::path> files_below(const fs::path& folder, std::size_t most) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (!entry.is_directory()) files.push_back(entry.path());
    if (files.size() == most) break;
  }
  return files;
}

ResumableFolder::ResumableFolder(const fs::path& root, const fs::path& record, const Json& work) : lock_(root) {
  const std::optional<Json> earlier = read_json(record);
  resumed_ = earlier.has_value();
  // Bytes that are not UTF-8, as in a folder's name, are replaced on their way to the record.
  if (const std::string changed = resumed_ ? first_difference(*earlier, parse_json(dump_json(work))) : "";
      !changed.empty()) {
    throw FolderInUse("{}: the work there differs at {}; undo the change, or choose another --out", root.string(),
                      changed);
  }
  // A kill in mid-write leaves a partial file behind. Before there is a record, that can only be the record's own.
  constexpr std::size_t kEnoughToTell = 100;
  for (const fs::path& file : files_below(root, resumed_ ? -1 : kEnoughToTell)) {
    if (file.extension() == ".partial" && (resumed_ || file.string().starts_with(record.string()))) {
      fs::remove(file);
    } else if (!resumed_) {
      throw FolderInUse("{}: the folder is not empty; choose another --out", root.string());
    }
  }
  fs::create_directories(record.parent_path());
  if (!resumed_) write_json(record, work);
}

}  // namespace wattsplit::jobs
