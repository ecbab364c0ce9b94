#include "cli/output.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>

#include "data/table/bytes.h"
#include "models/predictions.h"

namespace wattsplit::cli {
namespace {

namespace fs = std::filesystem;

const char* name_of(OutputKind kind) {
  return std::array{"predictions", "simulation", "page", "spec"}[static_cast<std::size_t>(kind)];
}

void refuse_inputs(std::string_view option, const std::string& file, const Names& inputs) {
  for (const std::string& input : inputs) {
    std::vector<fs::path> read{input};
    try {
      // A plain file stands only for itself, and need not be opened to tell.
      if (!fs::is_regular_file(input)) read = find_files(input);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): reading it will say what is wrong.
    }
    for (const fs::path& path : read) {
      if (std::error_code absent; fs::equivalent(file_on_disk(path), file, absent))
        throw InputError("{} {}: that is one of the files to read", option, file);
    }
  }
}

/// A copy loses the label, and some file systems cannot hold one. Pages and predictions also show by their content.
bool is_earlier_output(const fs::path& file, OutputKind kind) {
  if (kind != OutputKind::spec && has_label(file, name_of(kind))) return true;
  std::string head(1 << 20, '\0');
  std::ifstream stream(file, std::ios::binary);
  head.resize(stream.read(head.data(), std::ssize(head)).gcount());
  if (kind == OutputKind::predictions) return looks_like_predictions(head);
  const bool belongs_to_a_run = file.filename() == "report.html" && fs::exists(file.parent_path() / "metrics.json");
  return kind == OutputKind::page && !belongs_to_a_run &&
         head.substr(0, 200).find(R"(<meta name="generator" content="wattsplit">)") != std::string::npos;
}

void refuse_to_destroy(std::string_view option, const std::string& file, OutputKind kind) {
  const bool read_only = (fs::status(file).permissions() & fs::perms::owner_write) == fs::perms::none;
  if (!read_only && (fs::is_empty(file) || is_earlier_output(file, kind))) return;
  throw InputError("{} {}: that file already exists{}; choose another name, or add --force to replace it", option, file,
                   read_only                  ? " and is read-only"
                   : kind == OutputKind::spec ? ""
                                              : ", and is not an earlier output of this kind");
}

}  // namespace

bool is_standard_output(const std::string& out) {
  struct stat named{}, standard{};
  return out.empty() || out == "-" ||
         (::stat(out.c_str(), &named) == 0 && !S_ISCHR(named.st_mode) && ::fstat(STDOUT_FILENO, &standard) == 0 &&
          named.st_dev == standard.st_dev && named.st_ino == standard.st_ino);
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::runtime_error(fmt::format("cannot write the output: {}", std::strerror(errno)));
  }
}

Output::Output(std::string_view option, const std::string& file, OutputKind kind, bool force, const Names& inputs)
    : kind_(kind) {
  if (file.empty() || file == "-") return;
  if (std::error_code absent; fs::is_regular_file(file, absent)) {
    refuse_inputs(option, file, inputs);
    if (!force) refuse_to_destroy(option, file, kind);
  }
  file_.emplace(file);
}

void Output::commit() {
  if (!file_) return;
  file_->label(name_of(kind_));
  file_->commit();
}

ResultFiles::ResultFiles(const std::string& out, const std::string& report, bool prints_json, bool force,
                         const Names& inputs)
    : csv("--out", is_standard_output(out) ? "" : out, OutputKind::predictions, force, inputs),
      page("--report", report, OutputKind::page, force, inputs) {
  const auto place = [](const std::string& file) { return fs::weakly_canonical(fs::absolute(file)); };
  if (!report.empty() && !out.empty() && place(report) == place(out))
    throw InputError("--report {}: --out names the same file", report);
  if (prints_json && !out.empty() && is_standard_output(out))
    throw InputError("--json takes standard output, so --out has to name a file");
}

}  // namespace wattsplit::cli
