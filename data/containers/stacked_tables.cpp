// Tables of import and of export, one below the other, that only their titles or headers tell apart.

#include <algorithm>
#include <set>

#include "data/containers/containers.h"
#include "data/containers/csv_text.h"
#include "data/table/layout.h"
#include "data/table/records.h"
#include "data/table/sample.h"
#include "data/table/words.h"

namespace wattsplit::inline data {
namespace {

/// Calls `visit` with each row of readings, and the role that the rows of words above it give it.
void for_each_reading(RecordReader rows, const Layout& layout, const auto& visit) {
  constexpr std::size_t kMostWords = 1000;
  std::string words;
  std::string_view role = "Import";
  while (rows.next()) {
    const std::string_view time = rows.cell(layout.time_column);
    if (rows.line() < layout.first_data_line || time.empty() || (!is_digit(time[0]) && !is_stamp(time))) {
      for (const std::string_view cell : rows.cells())
        words.append(cell.substr(0, kMostWords - std::min(kMostWords, words.size()))) += ' ';
      continue;
    }
    if (!words.empty()) {
      const bool names_use = mentions(words, Topic::import) || mentions(words, Topic::use);
      if (mentions(words, Topic::export_) && !mentions(words, Topic::import)) {
        role = "Export";
      } else if (mentions(words, Topic::production) || names_use) {
        role = names_use ? "Import" : "Production";
      }
      words.clear();
    }
    visit(rows, role);
  }
}

}  // namespace

std::optional<std::string> stacked_tables_as_csv(const Source& source, std::string_view top, const Layout& layout) {
  std::set<std::string_view> roles;
  for_each_reading(RecordReader(source.file, layout.separator, top), layout,
                   [&](const RecordReader&, std::string_view role) { roles.insert(role); });
  if (roles.size() < 2 || std::ranges::count(layout.contents, Content::numbers) != 1) return std::nullopt;
  CsvText csv(source.file, layout.separator);
  csv.cell("register");
  for (std::size_t column = 0; column < layout.headers.size(); ++column)
    csv.cell(layout.headers[column] + ' ' + layout.units[column]);
  csv.end_row();
  std::size_t lines = 1;
  for_each_reading(records_of(source, layout.separator), layout, [&](const RecordReader& row, std::string_view role) {
    while (++lines < row.line()) csv.end_row();  // So that a message names the right one.
    csv.cell(role);
    for (const std::string_view cell : row.cells()) csv.cell(cell);
    csv.end_row();
  });
  return std::move(csv.text);
}

}  // namespace wattsplit::inline data
