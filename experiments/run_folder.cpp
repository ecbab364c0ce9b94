#include "experiments/run_folder.h"

#include <algorithm>

#include "support/json.h"
#include "support/json_files.h"

namespace wattsplit {
namespace {

namespace fs = std::filesystem;

constexpr const char* kWorkFile = "run.json";

/// What a kill in mid-write leaves behind does not count.
std::vector<fs::path> files_in(const fs::path& folder, bool partial, std::size_t most) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (!entry.is_directory() && (entry.path().extension() == ".partial") == partial) files.push_back(entry.path());
    if (files.size() == most) break;
  }
  return files;
}

/// The JSON path of the first difference; empty if there is none. The order of keys does not count.
std::string first_difference(const Json& before, const Json& now) {
  const nlohmann::json patch = nlohmann::json::diff(before, now);
  std::string path = patch.empty() ? "" : patch[0].at("path").get<std::string>().substr(1);
  std::ranges::replace(path, '/', '.');
  return path;
}

}  // namespace

RunFiles RunFiles::in_runs(const std::string& name, int n) {
  return {fs::path("runs") / (n == 1 ? name : fmt::format("{}-{}", name, n))};
}

std::optional<Json> RunFiles::metrics_of(const Json& work) const {
  const std::optional<Json> results = read_json(metrics());
  if (!results) return std::nullopt;
  const Json done{{"spec", read_json(spec()).value_or(Json())},
                  {"data_sha256", results->value(Json::json_pointer("/provenance/data_sha256"), Json())}};
  return first_difference(done, work).empty() ? results : std::nullopt;
}

RunFolder::RunFolder(const fs::path& path, const Json& work) : RunFiles{path}, lock_(path) {
  if (fs::exists(metrics()))
    throw FolderInUse("{}: it already holds a finished run; choose another --out", root.string());
  if (const auto earlier = read_json(RunFiles::work(kWorkFile))) {
    if (const std::string changed = first_difference(*earlier, work); !changed.empty()) {
      throw FolderInUse("{}: the unfinished run there differs at {}; undo the change, or choose another --out",
                        root.string(), changed);
    }
    resumed_ = true;
    for (const fs::path& file : files_in(root, /*partial=*/true, -1)) fs::remove(file);
  } else if (!files_in(root, /*partial=*/false, 1).empty()) {
    throw FolderInUse("{}: the folder is not empty; choose another --out", root.string());
  }
  for (const fs::path& file : {RunFiles::work(kWorkFile), model(""), predictions("")})
    fs::create_directory(file.parent_path());
  write_json(RunFiles::work(kWorkFile), work);
  write_json(spec(), work.at("spec"));
}

std::unique_ptr<RunFolder> RunFolder::next_free(const std::string& name, const Json& work) {
  for (int n = 1;; ++n) {
    const fs::path path = in_runs(name, n).root;
    try {
      return std::make_unique<RunFolder>(path, work);
    } catch (const FolderInUse&) {
      // Starting the same work beside a process that is already doing it would be a mistake.
      if (!fs::exists(RunFiles{path}.metrics()) && read_json(RunFiles{path}.work(kWorkFile)) == work) throw;
    }
  }
}

RunFolder::~RunFolder() {
  std::error_code ignored;
  if (fs::exists(work(kWorkFile), ignored) && files_in(root, /*partial=*/false, 3).size() == 2) {
    for (const fs::path& path :
         {spec(), work(kWorkFile), work(), model("").parent_path(), predictions("").parent_path()})
      fs::remove(path, ignored);
  }
}

void RunFolder::finish(const Json& results) const {
  write_json(metrics(), results);
  fs::remove_all(work());
}

}  // namespace wattsplit
