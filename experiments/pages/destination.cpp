#include "experiments/pages/destination.h"

#include "experiments/run_folder.h"
#include "support/error.h"
#include "support/files.h"

namespace wattsplit {
namespace {

bool already_holds(const std::filesystem::path& file, const std::string& html) {
  std::error_code absent;
  return std::filesystem::file_size(file, absent) == html.size() && read_file(file, html.size()) == html;
}

bool is_taken(const std::filesystem::path& path) {
  std::error_code unreadable;  // Writing there will say why.
  return std::filesystem::exists(path, unreadable);
}

void write_with_folders(const std::filesystem::path& file, const std::string& html) {
  std::error_code failure;
  std::filesystem::create_directories(std::filesystem::absolute(file).parent_path(), failure);
  if (failure) throw InputError("{}: cannot make this folder: {}", file.parent_path().string(), failure.message());
  write_file(file, html);
}

}  // namespace

std::filesystem::path write_report_to(const report::Page& page, const std::filesystem::path& out) {
  const std::string html = page.html();
  std::filesystem::path file = out.extension() == ".html" ? out : RunFiles{out}.report();
  if (already_holds(file, html)) return file;
  if (is_taken(file)) throw InputError("{}: there is already such a file; choose another --out", file.string());
  write_with_folders(file, html);
  return file;
}

std::filesystem::path write_report_in_runs(const report::Page& page, const std::string& name) {
  const std::string html = page.html();
  for (int n = 1;; ++n) {
    const RunFiles files = RunFiles::in_runs(name, n);
    if (already_holds(files.report(), html)) return files.report();
    if (is_taken(files.root)) continue;
    write_with_folders(files.report(), html);
    return files.report();
  }
}

}  // namespace wattsplit
