#pragma once

#include <string>
#include <vector>

#include "support/text_table.h"

namespace wattsplit::report {

/// A value and its interval, to be drawn beside a table's row.
struct Bar {
  std::string series;  ///< It takes the colour that this name has in the page's charts.
  double value = 0;
  double low = 0;
  double high = 0;
};

struct Table {
  std::string title;
  TextRows rows;                   ///< The first is the header.
  std::size_t text_columns = 1;    ///< The rest hold numbers, and are set to the right.
  std::vector<std::string> notes;  ///< Below the table, a sentence or two each.
  std::vector<Bar> bars;           ///< For the first rows below the header. Only a page shows them.
};

/// The rows alone. A cell that a spreadsheet would take for a formula stays text; a plain number stays a number.
std::string to_csv(const Table& table);
/// These have the title and the notes too.
std::string to_markdown(const Table& table);
std::string to_latex(const Table& table);

}  // namespace wattsplit::report
