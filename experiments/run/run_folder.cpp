#include "experiments/run/run_folder.h"

#include "support/json.h"
#include "support/json_files.h"

namespace wattsplit::experiments {
namespace {

namespace fs = std::filesystem;

constexpr const char* kWorkFile = "run.json";

/// The file that says what an unfinished run is doing. Throws FolderInUse if the run is finished.
fs::path record_of_unfinished(const RunFiles& files) {
  if (fs::exists(files.metrics()))
    throw FolderInUse("{}: it already holds a finished run; choose another --out", files.root.string());
  return files.work(kWorkFile);
}

}  // namespace

RunFiles RunFiles::in_runs(const std::string& name, int n) {
  return {fs::path("runs") / (n == 1 ? name : fmt::format("{}-{}", name, n))};
}

std::optional<Json> RunFiles::metrics_of(const Json& work) const {
  const std::optional<Json> results = read_json(metrics());
  if (!results) return std::nullopt;
  Json done{{"spec", read_json(spec()).value_or(Json())},
            {"data_sha256", results->value(Json::json_pointer("/provenance/data_sha256"), Json())}};
  if (const Json::json_pointer rules("/provenance/rules"); results->contains(rules)) done["rules"] = results->at(rules);
  return first_difference(done, work).empty() ? results : std::nullopt;
}

bool RunFiles::follows_first_rules() const {
  if (const std::optional<Json> results = read_json(metrics()))
    return !results->contains(Json::json_pointer("/provenance/rules"));
  const std::optional<Json> record = read_json(work(kWorkFile));
  return record && !record->contains("rules");
}

RunFolder::RunFolder(const fs::path& path, const Json& work)
    : RunFiles{path}, ResumableFolder(path, record_of_unfinished(*this), work) {
  for (const fs::path& file : {model(""), predictions("")}) fs::create_directory(file.parent_path());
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
  if (fs::exists(work(kWorkFile), ignored) && jobs::files_below(root, 3).size() == 2) {
    for (const fs::path& path :
         {spec(), work(kWorkFile), work(), model("").parent_path(), predictions("").parent_path()})
      fs::remove(path, ignored);
  }
}

void RunFolder::finish(const Json& results) const {
  write_json(metrics(), results);
  fs::remove_all(work());
}

}  // namespace wattsplit::experiments
