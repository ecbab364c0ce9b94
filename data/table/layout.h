#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/source.h"

namespace wattsplit::inline data {

/// What most of a column's first cells hold, leaving aside those that mean "no reading".
enum class Content { nothing, numbers, times, text };

/// Where things are in a table file.
struct Layout {
  char separator = ',';
  std::size_t header_line = 1;  ///< Counted from 1. Anything above it is a title.
  std::size_t first_data_line = 2;
  std::vector<std::string> headers;
  std::vector<std::string> units;  ///< For each header, the cell below it if a row of units follows; otherwise empty.
  std::size_t time_column = 0;
  std::optional<std::size_t> clock_column;  ///< The time of day, where the time column holds only dates.
  std::size_t date_parts =
      0;  ///< 3 to 5 where year, month, day, hour and minute have columns, from the time column on.
  std::optional<std::size_t> period_column;  ///< The hour's or period's number, in place of a time of day.
  std::optional<std::size_t> minute_column;  ///< Where the clock's column holds only the hour.
  bool clock_without_colon = false;          ///< As in 1330 and 30.
  bool spans = false;                        ///< The time's cell holds a start and an end.
  std::vector<std::size_t> day_numbers;      ///< The columns that hold times as a spreadsheet's numbers.
  bool midnight_ends_date = false;           ///< "00:00" stands for 24:00 of its date.
  std::optional<Stamps> stamps;              ///< If the table shows it.

  using Rows = std::vector<std::vector<std::string>>;
  Rows title;                     ///< The rows above the header.
  Rows first_rows;                ///< Of readings, each with a cell for each header.
  std::vector<Content> contents;  ///< For each header.
};

/// Works the layout out from the file's first rows, so it is cheap. `time` names the time column, if it is known.
/// Throws InputError if the file has no rows with times.
Layout find_layout(const std::filesystem::path& file, const std::optional<std::string>& time = {});

/// The same for a file's first lines, as `read_top` gives them.
Layout find_layout(const std::filesystem::path& file, std::string_view top, const std::optional<std::string>& time);
inline constexpr std::size_t kTopBytes = 1 << 18;

inline std::vector<std::string> read_headers(const std::filesystem::path& file) { return find_layout(file).headers; }

/// The places of the headers that equal `wanted` or, if none does, that differ from it only in letter case, spaces,
/// hyphens and underscores.
std::vector<std::size_t> matching_headers(const std::vector<std::string>& headers, std::string_view wanted);

/// The first column that matches one of the names, which are tried in turn.
std::optional<std::size_t> column_named(const Layout& layout, std::initializer_list<std::string_view> names);

/// The one column that matches `wanted`. Throws InputError if there are several, or none, naming the nearest header.
std::size_t find_column(const std::filesystem::path& file, const Layout& layout, std::string_view wanted);

}  // namespace wattsplit::inline data
