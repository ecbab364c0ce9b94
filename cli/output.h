#pragma once

// Where a command's results go. A slip on the command line must not cost a file: a file that is read is never written,
// and any other is replaced only if it is our own earlier output of the same kind, or with --force.

#include <functional>
#include <optional>
#include <string>

#include "support/files.h"
#include "support/names.h"

namespace wattsplit::cli {

enum class OutputKind {
  predictions,
  simulation,
  page,
  spec,  ///< Written for the user to edit, and so never taken for ours.
};

/// Writes results to standard output, and throws if that fails.
void print(std::string_view text);

/// A file that is written whole or not at all, or standard output.
class Output {
 public:
  /// `file` is the value of `option`; empty or "-" is standard output. `inputs` are the files that the command reads.
  /// Throws InputError if the file may not be replaced.
  Output(std::string_view option, const std::string& file, OutputKind kind, bool force, const Names& inputs = {});

  void write(std::string_view text) { file_ ? file_->write(text) : print(text); }
  void commit();

 private:
  OutputKind kind_;
  std::optional<AtomicFile> file_;
};

/// True also of an empty name, and of "-".
bool is_standard_output(const std::string& out);

/// The estimates step by step and the page, from the values of --out and --report.
struct ResultFiles {
  /// Throws InputError as Output does, and if two results would go to one place.
  ResultFiles(const std::string& out, const std::string& report, bool prints_json, bool force, const Names& inputs);

  void commit() { csv.commit(), page.commit(); }

  Output csv;
  Output page;
};

}  // namespace wattsplit::cli
