#pragma once

// Files that hold a table without being one of plain rows. Each is turned into CSV text, which is then read like any
// other, so that one set of rules serves them all.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "data/source.h"
#include "data/table/layout.h"

namespace wattsplit::inline data {

/// Its sheets of readings. Line N of the text is row N of the first.
/// `outflow` gets their name if it says that they are of what the home made or exported.
std::string workbook_as_csv(const Source& source, std::string& outflow);

bool is_xml(std::string_view top);
std::string green_button_as_csv(const std::filesystem::path& file);

bool is_json(std::string_view top);
/// Also of JSON Lines.
std::string json_as_csv(const std::filesystem::path& file, std::string_view top);

/// Nothing unless the first lines, `top`, are those of Australia's NEM12.
std::optional<std::string> nem12_as_csv(const Source& source, std::string_view top);

/// Nothing unless times run across the header: dates, or the hours of a row's day.
std::optional<std::string> wide_table_as_csv(const Source& source, std::string_view top);

/// Nothing unless each row is a single cell with a whole line of CSV in it, as a spreadsheet saves a file that it
/// failed to split.
std::optional<std::string> unsplit_table_as_csv(const Source& source, std::string_view top);

/// Nothing unless `top` shows tables of different directions one below the other. `layout` is that of the first.
std::optional<std::string> stacked_tables_as_csv(const Source& source, std::string_view top, const Layout& layout);

}  // namespace wattsplit::inline data
