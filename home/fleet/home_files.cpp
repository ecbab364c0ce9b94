#include "home/fleet/home_files.h"

#include <algorithm>
#include <map>
#include <set>

#include "data/table/bytes.h"
#include "support/json.h"

namespace wattsplit::home {
namespace {

namespace fs = std::filesystem;

/// "flat.3" from "flat.3.csv.gz".
std::string home_name(const fs::directory_entry& entry) {
  fs::path name = entry.path().filename();
  if (std::error_code ignored; entry.is_directory(ignored)) return name.string();
  if (std::set<fs::path>{".gz", ".bz2", ".xz", ".zst"}.contains(name.extension())) name = name.stem();
  return name.stem().string();
}

/// For each name, its entries: one, unless names clash.
std::map<std::string, std::vector<std::string>> list_homes(const fs::path& folder) {
  std::map<std::string, std::vector<std::string>> homes;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (!name.starts_with('.')) homes[home_name(*entry)].push_back(name);
  }
  if (error) throw InputError("--homes {}: cannot read it: {}", folder.string(), error.message());
  if (homes.empty()) throw InputError("--homes {}: there is no file in it", folder.string());
  return homes;
}

}  // namespace

std::vector<Json> jobs_for_folder(const fs::path& folder, const std::vector<fs::path>& shared, const fs::path& out) {
  const fs::path within =
      fs::weakly_canonical(fs::absolute(out)).lexically_relative(fs::weakly_canonical(fs::absolute(folder)));
  if (!within.empty() && *within.begin() != "..")
    throw InputError("--out {}: it lies within --homes, where it would be taken for a home", out.string());
  std::vector<Json> jobs;
  for (const auto& [name, entries] : list_homes(folder)) {
    Json& job = jobs.emplace_back(
        Json{{"home", name}, {"entry", entries[0]}, {"stamp", stamp_of(folder / entries[0], shared)}});
    const auto [first, last] = std::ranges::minmax(entries);
    if (entries.size() > 1) job["error"] = fmt::format("{} and {} would share a result; rename one", first, last);
  }
  return jobs;
}

std::string stamp_of(const fs::path& home, const std::vector<fs::path>& shared) {
  uint64_t bytes = 0, times = 0;
  std::error_code ignored;
  const auto add = [&](const fs::path& file) {
    bytes += fs::file_size(file, ignored);
    times += fs::last_write_time(file, ignored).time_since_epoch().count();
  };
  add(home);
  for (fs::recursive_directory_iterator entry(home, ignored), end; entry != end; entry.increment(ignored))
    add(entry->path());
  std::ranges::for_each(shared, add);
  return fmt::format("{:x}-{:x}", bytes, times);
}

std::vector<fs::path> files_of_home(const fs::path& home) {
  return fs::is_directory(home) && !fs::exists(home / "labels.dat") ? find_files(home) : std::vector{home};
}

}  // namespace wattsplit::home
