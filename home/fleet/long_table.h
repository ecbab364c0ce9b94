#pragma once

// One table with many homes' rows, in any order, and a column that says whose each is. It may be far larger than the
// memory, so one pass sorts the rows by home into a scratch file, from which each home's are read as a table of its
// own.

#include <filesystem>

#include "support/json.h"

namespace wattsplit::home {

inline constexpr std::size_t kMostHomesInTable = 1'000'000;

class LongTable {
 public:
  /// Looks only at the file's head. Throws InputError if no header is `id`.
  LongTable(std::filesystem::path file, const std::string& id);

  /// Writes the scratch file, and gives a job for each home, as FleetWork::list does. Only `most_held` bytes of rows
  /// are in memory at a time. `progress` is called now and then with the number of rows so far, and may throw.
  std::vector<Json> sort_into(const std::filesystem::path& scratch, const std::function<void(std::size_t)>& progress,
                              std::size_t most_held = 200 << 20) const;

  /// One home's table, without the column of ids.
  struct Part {
    std::string text;
    std::vector<uint32_t> lines;  ///< Where each of its lines stands in the whole table.

    /// A message about this text, with the lines that it names renumbered so. `file` is how it names the table.
    std::string relocate(const std::string& message, const std::string& file) const;
  };
  Part part_of(const std::filesystem::path& scratch, const Json& job) const;

 private:
  void append_row(std::string& text, const std::vector<std::string_view>& cells, bool is_title = false) const;

  std::filesystem::path file_;
  char separator_ = ',';
  std::size_t id_column_ = 0;
  std::string id_header_;
  Part head_;  ///< Any title, and the header.
};

}  // namespace wattsplit::home
