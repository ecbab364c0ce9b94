#include "data/containers/csv_text.h"

#include <algorithm>

#include "support/error.h"

namespace wattsplit::inline data {

void CsvText::cell(std::string_view cell) {
  if (text.size() + cell.size() > kMaxConvertedBytes)
    throw InputError("{}: its table is past the limit of {} MiB; split the file, or save it as plain CSV",
                     file_.string(), kMaxConvertedBytes >> 20);
  if (!std::exchange(opens_row_, false)) text += separator_;
  const auto is_special = [&](char c) { return c == separator_ || c == '"' || c == '\n' || c == '\r'; };
  if (std::ranges::none_of(cell, is_special)) {
    text += cell;
    return;
  }
  // A break within a cell would put the lines out of step with the rows.
  text += '"';
  for (const char c : cell) text.append(c == '"' ? 2 : 1, c == '\n' || c == '\r' ? ' ' : c);
  text += '"';
}

void CsvText::end_row() {
  text += '\n';
  opens_row_ = true;
}

}  // namespace wattsplit::inline data
