#include "data/table/layout.h"

#include <algorithm>
#include <array>
#include <span>
#include <tuple>

#include "data/table/numbers.h"
#include "data/table/records.h"
#include "data/table/stamps.h"
#include "data/table/text.h"
#include "support/error.h"
#include "support/names.h"

namespace wattsplit::inline data {
namespace {

constexpr std::size_t kSampleRows = 100;
constexpr std::size_t kMaxColumns = 2000;

struct Row {
  std::size_t line;
  std::vector<std::string> cells;
};

/// A file's first rows, as one separator splits them.
struct Sample {
  char separator = ',';
  std::vector<Row> rows;
};

std::optional<Stamp> stamp_in_any_order(std::string_view cell) {
  for (const DateOrder order : {DateOrder::dmy, DateOrder::mdy, DateOrder::ymd}) {
    if (const std::optional<Stamp> stamp = parse_stamp(cell, order)) return stamp;
  }
  return std::nullopt;
}

bool is_stamp(std::string_view cell) { return stamp_in_any_order(cell).has_value(); }

bool is_date_alone(std::string_view cell) {
  const std::optional<Stamp> stamp = stamp_in_any_order(cell);
  return stamp && !stamp->has_time_of_day;
}

bool is_data(const Row& row) { return row.cells.size() >= 2 && std::ranges::any_of(row.cells, is_stamp); }

/// The first rows as each separator splits them.
std::vector<Sample> read_samples(const std::filesystem::path& file, std::string_view top) {
  std::vector<Sample> samples;
  for (const char separator : {',', ';', '\t', '|'}) {
    std::vector<Row>& rows = samples.emplace_back(Sample{separator}).rows;
    for (RecordReader reader(file, separator, top); rows.size() < kSampleRows && reader.next();) {
      if (reader.cells().size() > kMaxColumns) {
        throw InputError("{}: past the limit of {} columns", reader.place(), kMaxColumns);
      }
      rows.push_back({reader.line(), {reader.cells().begin(), reader.cells().end()}});
    }
  }
  return samples;
}

std::ptrdiff_t data_rows(const Sample& sample) { return std::ranges::count_if(sample.rows, is_data); }

/// Only the right separator leaves stamps in cells of their own.
const Sample& best_sample(const std::vector<Sample>& samples) {
  const Sample* best = &samples[0];
  for (const Sample& sample : std::span(samples).subspan(1)) {
    // A comma may also be part of a stamp or a number, so it loses a tie.
    if (data_rows(sample) >= std::max<std::ptrdiff_t>(data_rows(*best), 1)) best = &sample;
  }
  return *best;
}

void check_for_times(const std::filesystem::path& file, const Sample& best) {
  if (best.rows.size() < 2) throw InputError("{}: it needs a header and at least one row of readings", file.string());
  if (data_rows(best) == 0) {
    throw InputError(
        "{}, line {}: found no time in the row that starts {}; part the cells with commas, semicolons, tabs or |, and "
        "write times like 2024-03-31 13:30:00 or in Unix seconds (a spreadsheet's day numbers, like 45382.56, need "
        "formatting as dates)",
        file.string(), best.rows.back().line, in_quotes(best.rows.back().cells[0]));
  }
}

/// The place of the first row of readings. A title may hold a date too, but has no number beside it.
std::size_t find_first_readings(const std::vector<Row>& rows) {
  const auto is_value = [](const std::string& cell) { return is_number(cell) && !is_stamp(cell); };
  std::size_t first = 0;
  while (first < rows.size() && !(is_data(rows[first]) && std::ranges::any_of(rows[first].cells, is_value))) ++first;
  if (first == rows.size()) return std::ranges::find_if(rows, is_data) - rows.begin();
  while (first > 0 && is_data(rows[first - 1])) --first;
  return first;
}

/// True of a row such as ",kW,°C", which some loggers write between the header and the readings.
bool is_row_of_units(const Row& row, const Row& above) {
  const auto is_unit = [](const std::string& cell) {
    return cell == "-" || cell.starts_with("°") || cell.starts_with('(') || cell.starts_with('[') ||
           (words_of(cell).size() == 1 && unit_in_header(cell));
  };
  const auto names_time = [](const std::string& cell) {
    const std::string lower = lower_case(cell);
    return lower.find("time") != std::string::npos || lower.find("date") != std::string::npos;
  };
  // "time,kW" under a title is the header itself.
  return above.cells.size() == row.cells.size() && std::ranges::count(above.cells, "") <= 1 && !is_data(above) &&
         std::ranges::any_of(row.cells, is_unit) && std::ranges::none_of(row.cells, names_time);
}

/// What the rows of readings show of one column.
struct ColumnKind {
  bool stamps = false;
  bool dates_alone = false;
  bool times_of_day = false;
  bool numbers = false;
  bool varies = false;
  bool repeats = false;  ///< Some cell equals the one above.
  bool ends = false;     ///< The header says that these are the ends of the intervals.
};

ColumnKind kind_of(std::span<const Row> rows, std::size_t column) {
  std::vector<std::string_view> cells;
  for (const Row& row : rows) {
    if (column < row.cells.size() && is_data(row)) cells.push_back(row.cells[column]);
  }
  const auto mostly = [&](auto test) { return 2 * std::ranges::count_if(cells, test) > std::ssize(cells); };
  return {mostly(is_stamp),
          mostly(is_date_alone),
          mostly(is_time_of_day),
          mostly(is_number),
          std::ranges::adjacent_find(cells, std::not_equal_to()) != cells.end(),
          std::ranges::adjacent_find(cells) != cells.end()};
}

/// The first column from `start` on, and then from the left, that is of the wanted kind; if possible, one that is of an
/// interval's end just if `ends`.
std::optional<std::size_t> next_of_kind(const std::vector<ColumnKind>& kinds, std::size_t start,
                                        bool ColumnKind::* wanted, bool ends = false) {
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const std::size_t column = (start + i) % kinds.size();
    if (kinds[column].*wanted && kinds[column].ends == ends) return column;
    if (kinds[column].*wanted && !found) found = column;
  }
  return found;
}

/// The first of the likeliest columns. A meter's serial number can pass for a Unix time, but it does not vary.
std::size_t likeliest_time_column(const std::vector<ColumnKind>& kinds) {
  const bool has_clock = next_of_kind(kinds, 0, &ColumnKind::times_of_day).has_value();
  const auto likelihood = [&](const ColumnKind& kind) {
    const bool tells_time = !kind.dates_alone || has_clock || (kind.varies && !kind.repeats);
    return std::tuple(kind.stamps, kind.varies || (kind.dates_alone && has_clock), tells_time, !kind.numbers,
                      !kind.ends);
  };
  return std::ranges::max_element(kinds, {}, likelihood) - kinds.begin();
}

Content content_of(const Layout& layout, std::size_t column) {
  std::vector<std::string_view> cells;
  for (const std::vector<std::string>& row : layout.first_rows) {
    if (!means_no_reading(row[column])) cells.push_back(row[column]);
  }
  const auto mostly = [&](auto test) { return 2 * std::ranges::count_if(cells, test) > std::ssize(cells); };
  if (cells.empty()) return Content::nothing;
  // A counter of nine digits can pass for a Unix time, but its header has a unit.
  if ((mostly(is_stamp) || mostly(is_time_of_day)) && !unit_in_header(layout.headers[column])) return Content::times;
  // Cells such as "1.5 kW" are meant as numbers, so they are to be refused and not passed over.
  const auto is_quantity = [](std::string_view cell) {
    const std::size_t end = std::ranges::find_if(cell, is_letter) - cell.begin();
    return is_number(cell) || (is_number(trimmed(cell.substr(0, end))) && unit_in_header(cell.substr(end)));
  };
  return mostly(is_quantity) ? Content::numbers : Content::text;
}

/// All but where the time is. `header` and `first` are the places of the header and of the first readings.
Layout layout_around(const Sample& sample, std::size_t header, std::size_t first) {
  Layout layout{sample.separator, sample.rows[header].line, sample.rows[first].line, sample.rows[header].cells};
  if (first > header + 1) layout.units = sample.rows[header + 1].cells;
  layout.units.resize(layout.headers.size());
  std::ranges::replace(layout.units, "-", "");
  for (const Row& row : std::span(sample.rows).first(header)) layout.title.push_back(row.cells);
  for (const Row& row : std::span(sample.rows).subspan(first)) {
    layout.first_rows.emplace_back(row.cells).resize(layout.headers.size());
  }
  for (std::size_t i = 0; i < layout.headers.size(); ++i) layout.contents.push_back(content_of(layout, i));
  return layout;
}

/// For a header such as "YEAR,MO,DY,HR", over rows with no whole stamp.
std::optional<Layout> layout_with_date_parts(const Sample& sample) {
  constexpr std::array<std::array<std::string_view, 2>, 5> kParts = {
      {{"year", "yr"}, {"month", "mo"}, {"day", "dy"}, {"hour", "hr"}, {"minute", "min"}}};
  const auto names_part = [](const std::string& cell, const auto& names) {
    return std::ranges::count(names, simplified(cell)) > 0;
  };
  for (std::size_t row = 0; row + 1 < sample.rows.size(); ++row) {
    const std::vector<std::string>& cells = sample.rows[row].cells;
    const auto year = std::ranges::search(cells, std::span(kParts).first(3), names_part).begin();
    if (year == cells.end()) continue;
    Layout layout = layout_around(sample, row, row + 1);
    if (std::ranges::count(layout.contents, Content::times) > 0) return std::nullopt;
    layout.time_column = year - cells.begin();
    layout.date_parts = std::mismatch(year, cells.end(), kParts.begin(), kParts.end(), names_part).first - year;
    std::fill_n(&layout.contents[layout.time_column], layout.date_parts, Content::times);
    return layout;
  }
  return std::nullopt;
}

}  // namespace

Layout find_layout(const std::filesystem::path& file, const std::optional<std::string>& time) {
  const std::filesystem::path first = find_files(file)[0];
  return find_layout(first, read_top(first, kTopBytes), time);
}

Layout find_layout(const std::filesystem::path& file, std::string_view top, const std::optional<std::string>& time) {
  const std::vector<Sample> samples = read_samples(file, top);
  for (const Sample& sample : samples) {
    if (std::optional<Layout> layout = layout_with_date_parts(sample)) return *layout;
  }
  const Sample& sample = best_sample(samples);
  check_for_times(file, sample);
  const std::size_t first = find_first_readings(sample.rows);
  if (first == 0) {
    throw InputError("{}, line {}: the file starts with readings; add a line above that names the columns",
                     file.string(), sample.rows[0].line);
  }
  const bool has_units = first >= 2 && is_row_of_units(sample.rows[first - 1], sample.rows[first - 2]);
  Layout layout = layout_around(sample, first - (has_units ? 2 : 1), first);

  std::vector<ColumnKind> kinds(layout.headers.size());
  for (std::size_t column = 0; column < kinds.size(); ++column) {
    kinds[column] = kind_of(std::span(sample.rows).subspan(first), column);
    kinds[column].ends = has_word(layout.headers[column], {"end", "to", "until", "tot", "bis"});
  }
  layout.time_column = time ? find_column(file, layout, *time) : likeliest_time_column(kinds);
  const bool ends = kinds[layout.time_column].ends;
  if (kinds[layout.time_column].times_of_day) {
    layout.clock_column = layout.time_column;
    layout.time_column = next_of_kind(kinds, layout.time_column + kinds.size() - 1, &ColumnKind::dates_alone, ends)
                             .value_or(layout.time_column);
  } else if (kinds[layout.time_column].dates_alone) {
    layout.clock_column = next_of_kind(kinds, layout.time_column, &ColumnKind::times_of_day, ends);
  }
  return layout;
}

std::vector<std::size_t> matching_headers(const std::vector<std::string>& headers, std::string_view wanted) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> similar;
  const std::string simple = simplified(wanted);
  for (std::size_t i = 0; i < headers.size(); ++i) {
    if (headers[i] == wanted) exact.push_back(i);
    if (simplified(headers[i]) == simple) similar.push_back(i);
  }
  // A separator at the end of each line adds a nameless column, which is not the one that is meant.
  if (wanted.empty() && !exact.empty()) return {exact[0]};
  return exact.empty() ? similar : exact;
}

std::optional<std::size_t> column_named(const Layout& layout, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const std::vector<std::size_t> found = matching_headers(layout.headers, name); !found.empty()) return found[0];
  }
  return std::nullopt;
}

std::size_t find_column(const std::filesystem::path& file, const Layout& layout, std::string_view wanted) {
  const std::vector<std::size_t> found = matching_headers(layout.headers, wanted);
  if (found.empty()) {
    throw InputError("{}, line {}: there is no column {}; the nearest header is {}", file.string(), layout.header_line,
                     in_quotes(wanted), in_quotes(nearest_name(wanted, layout.headers)));
  }
  if (found.size() > 1) {
    throw InputError("{}, line {}: columns {} and {} are both called {}; rename one", file.string(), layout.header_line,
                     found[0] + 1, found[1] + 1, in_quotes(wanted));
  }
  return found[0];
}

}  // namespace wattsplit::inline data
