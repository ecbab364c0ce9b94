#include "data/table/plain_rows.h"

#include <cmath>
#include <cstdlib>

#include "data/table/numbers.h"
#include "data/table/stamps.h"
#include "support/error.h"
#include "tests/fuzz/input_file.h"

// Every row that the fast lane takes must be the one that the slow way reads, and both must then go on alike.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) try {
  using namespace wattsplit;
  const auto require = [](bool holds) { holds ? void() : std::abort(); };
  const InputFile file(bytes, size);
  const Layout layout{.headers = {"time", "a", "note", "b"}, .contents = {4, Content::numbers}};
  const PlainForm form{&layout, {1, 3}, DateOrder::dmy, DecimalMark::point};
  RecordReader fast(file.path(), ','), slow(file.path(), ',');
  read_plain_rows(fast, form, [&](const PlainRows& rows) {
    for (std::size_t row = 0; row < rows.clocks.size(); ++row) {
      require(slow.next() && slow.line() == rows.first_line + row && slow.cells().size() == layout.headers.size());
      const std::optional<Stamp> stamp = parse_stamp(slow.cell(0), DateOrder::dmy);
      require(stamp && stamp->clock == rows.clocks[row] && stamp->utc_offset == rows.utc_offset);
      for (std::size_t n = 0; n < form.number_columns.size(); ++n) {
        const std::string_view cell = slow.cell(form.number_columns[n]);
        const double number = rows.columns[n][row];
        require(cell.empty() ? std::isnan(number) : parse_number(cell, DecimalMark::point) == number);
      }
    }
    return rows.clocks.size();
  });
  while (slow.next()) require(fast.next() && fast.cells() == slow.cells() && fast.line() == slow.line());
  return 0;
} catch (const wattsplit::InputError&) {
  return 0;
}
