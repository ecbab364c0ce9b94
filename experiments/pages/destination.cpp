#include "experiments/pages/destination.h"

#include "experiments/run/run_folder.h"
#include "support/error.h"
#include "support/files.h"

namespace wattsplit::experiments {
namespace {

bool already_holds(const std::filesystem::path& file, const std::string& html) {
  std::error_code absent;
  return std::filesystem::file_size(file, absent) == html.size() && read_file(file, html.size()) == html;
}

bool is_taken(const std::filesystem::path& path) {
  std::error_code unreadable;  // Writing there will say why.
  return std::filesystem::exists(path, unreadable);
}

}  // namespace

std::filesystem::path write_report_in_runs(const report::Page& page, const std::string& name) {
  const std::string html = page.html();
  for (int n = 1;; ++n) {
    const RunFiles files = RunFiles::in_runs(name, n);
    if (already_holds(files.report(), html)) return files.report();
    if (is_taken(files.root)) continue;
    make_folder(files.root);
    write_file(files.report(), html);
    return files.report();
  }
}

}  // namespace wattsplit::experiments
