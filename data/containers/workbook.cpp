// Excel's .xlsx: a zip file of XML parts (ECMA-376).

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "data/containers/containers.h"
#include "data/containers/csv_text.h"
#include "data/containers/xml.h"
#include "data/formats/houses.h"
#include "data/table/bytes.h"
#include "data/table/layout.h"
#include "data/table/numbers.h"
#include "data/table/sample.h"
#include "data/table/words.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr int kRowsOfSheet = 1 << 20;
constexpr int kColumnsOfSheet = 1 << 14;

/// True of a number format such as "dd/mm/yyyy hh:mm", and false of `0.0 "kWh"` and "[Red]0".
bool shows_time(std::string_view format) {
  for (std::size_t at = 0; at < format.size(); ++at) {
    const char c = to_lower(format[at]);
    if (c == 'd' || c == 'y' || c == 'h') return true;
    if (c == '"' || (c == '[' && !format.substr(at).starts_with("[h")))
      at = std::min(format.find(c == '"' ? '"' : ']', at + 1), format.size());
    if (c == '\\') ++at;
  }
  return false;
}

/// From 0, for a reference such as "AB12".
int column_of(std::string_view reference) {
  int column = 0;
  for (const char c : reference.substr(0, 3)) column = is_letter(c) ? 26 * column + (to_lower(c) - 'a' + 1) : column;
  return column - 1;
}

class Workbook {
 public:
  explicit Workbook(const std::filesystem::path& file) : file_(file) {
    std::map<std::string, std::filesystem::path, std::less<>> parts;
    std::filesystem::path strings, styles;
    read_xml(file / "xl/_rels/workbook.xml.rels", {[&](const XmlElement& link) {
               const std::filesystem::path target = link.attribute("Target");
               const std::filesystem::path part = file / ("/xl" / target).lexically_normal().relative_path();
               if (link.attribute("Type").ends_with("/worksheet")) parts.emplace(link.attribute("Id"), part);
               if (link.attribute("Type").ends_with("/sharedStrings")) strings = part;
               if (link.attribute("Type").ends_with("/styles")) styles = part;
             }});
    read_xml(file / "xl/workbook.xml", {[&](const XmlElement& element) {
               if (element.attribute("date1904") == "1" || element.attribute("date1904") == "true") first_day_ = 1462;
               const auto part = element.name == "sheet" ? parts.find(element.attribute("id")) : parts.end();
               if (part == parts.end()) return;
               if (!element.attribute("state").ends_with("idden"))
                 sheets.emplace_back(element.attribute("name"), part->second);
               parts.erase(part);
             }});
    if (!strings.empty()) read_strings(strings);
    if (!styles.empty()) read_styles(styles);
  }

  std::string read_sheet(const std::filesystem::path& part) const {
    CsvText csv(file_);
    int rows = 0, columns = 0;
    std::string type, value;
    bool is_time = false;
    const auto open = [&](const XmlElement& element) {
      if (element.name == "row") {
        const int row = std::min(whole_number(element.attribute("r")).value_or(0), kRowsOfSheet);
        for (columns = 0; ++rows < row;) csv.end_row();
        if (rows > kRowsOfSheet) throw InputError("{}: past the limit of {} rows", file_.string(), kRowsOfSheet);
      } else if (element.name == "c") {
        for (const int column = column_of(element.attribute("r")); columns < column; ++columns) csv.cell("");
        if (++columns > kColumnsOfSheet)
          throw InputError("{}: past the limit of {} columns", file_.string(), kColumnsOfSheet);
        type = element.attribute("t");
        is_time = time_styles_.contains(whole_number(element.attribute("s")).value_or(0));
        value.clear();
      }
    };
    const auto close = [&](std::string_view name, std::string_view text) {
      if (name == "v" || name == "t") value += text.substr(0, kLongestCell - value.size());
      if (name == "c") csv.cell(spelt(type, value, is_time));
      if (name == "row") csv.end_row();
    };
    read_xml(part, {open, close});
    return std::move(csv.text);
  }

  std::vector<std::pair<std::string, std::filesystem::path>> sheets;  ///< Names and parts of those that are shown.

 private:
  static constexpr std::size_t kLongestCell = 32767;

  void read_strings(const std::filesystem::path& part) {
    std::string string;
    std::size_t bytes = 0;
    read_xml(part, {.close = [&](std::string_view name, std::string_view text) {
               if (name == "t") string += text.substr(0, kLongestCell - string.size());
               if (name != "si") return;
               bytes += sizeof(std::string) + string.size();
               if (bytes > kMaxConvertedBytes)
                 throw InputError("{}: its text is past the limit of {} MiB", file_.string(), kMaxConvertedBytes >> 20);
               strings_.push_back(std::exchange(string, {}));
             }});
  }

  void read_styles(const std::filesystem::path& part) {
    constexpr int kMostStyles = 1 << 16;
    std::set<int> time_formats{14, 15, 16, 17, 18, 19, 20, 21, 22, 45, 46, 47};  // The built-in ones.
    std::optional<int> style;
    read_xml(part, {[&](const XmlElement& element) {
               const int format = whole_number(element.attribute("numFmtId")).value_or(0);
               if (element.name == "numFmt" && format < kMostStyles && shows_time(element.attribute("formatCode")))
                 time_formats.insert(format);
               if (element.name == "cellXfs") style = 0;
               if (element.name != "xf" || !style || *style >= kMostStyles) return;
               if (time_formats.contains(format)) time_styles_.insert(*style);
               ++*style;
             }});
  }

  std::string spelt(std::string_view type, const std::string& value, bool is_time) const {
    if (type == "s") {
      const auto index = static_cast<std::size_t>(whole_number(value).value_or(-1));
      if (index >= strings_.size())
        throw InputError("{}: the workbook is damaged, as a cell names a text that it lacks", file_.string());
      return strings_[index];
    }
    if (type == "e") return "#N/A";
    const std::optional<double> number = type.empty() || type == "n" ? parse_ungrouped(value) : std::nullopt;
    if (!number || !is_time) return value;
    // A column that was filled by adding a quarter of an hour to the cell above drifts by some milliseconds.
    return spell_day_number(fmt::format("{:.5f}", *number + (*number > 1 ? first_day_ : 0))).value_or(value);
  }

  std::filesystem::path file_;
  int first_day_ = 0;  ///< Old workbooks from a Mac count from 1904.
  std::vector<std::string> strings_;
  std::set<int> time_styles_;
};

struct Sheet {
  std::string name;
  std::string text;
  std::optional<std::vector<std::string>> headers;  ///< Nothing if it has no table of readings.
  Seconds step = 0;                                 ///< Between the times of its first two rows.
};

Sheet studied(const Source& source, Sheet sheet) {
  try {
    const std::string_view top = std::string_view(sheet.text).substr(0, sheet.text.rfind('\n', kTopBytes) + 1);
    const Layout layout = find_layout(source.file, top, {});
    sheet.headers = layout.headers;
    const auto clock = [&](std::size_t row) {
      return stamp_in_any_order(layout.first_rows[row][layout.time_column]).value_or(Stamp()).clock;
    };
    if (layout.first_rows.size() >= 2) sheet.step = std::abs(clock(1) - clock(0));
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is a sheet of notes.
  }
  return sheet;
}

}  // namespace

std::string workbook_as_csv(const Source& source, std::string& outflow) {
  const Workbook workbook(source.file);
  // A portal adds sheets of notes and of daily totals, and people keep a sheet for each month. So the longest table is
  // taken, with any others that have the same headers.
  std::vector<Sheet> sheets;
  std::size_t bytes = 0;
  for (const auto& [name, part] : workbook.sheets) {
    std::string text = workbook.read_sheet(part);
    bytes += text.size();
    if (bytes > kMaxConvertedBytes)
      throw InputError("{}: its sheets are past the limit of {} MiB", source.file.string(), kMaxConvertedBytes >> 20);
    sheets.push_back(studied(source, {name, std::move(text)}));
  }
  if (sheets.empty()) throw InputError("{}: the workbook has no sheet", source.file.string());
  // A sheet called "Export" is mostly just the file's own, unless another is called "Import".
  const bool has_imports = std::ranges::any_of(sheets, [](const Sheet& sheet) {
    return mentions(sheet.name, Topic::import) || mentions(sheet.name, Topic::use);
  });
  const auto is_outflow = [&](const Sheet& sheet) {
    return mentions(sheet.name, Topic::production) ||
           (mentions(sheet.name, Topic::export_) && (has_imports || !has_word(sheet.name, {"export"})));
  };
  const Sheet& longest = *std::ranges::max_element(sheets, {}, [&](const Sheet& sheet) {
    return std::tuple(sheet.headers.has_value(), !is_outflow(sheet), std::ranges::count(sheet.text, '\n'));
  });
  if (is_outflow(longest)) outflow = longest.name;
  std::string text;
  for (const Sheet& sheet : sheets) {
    const bool is_alike = sheet.headers && sheet.headers == longest.headers && is_outflow(sheet) == is_outflow(longest);
    const bool is_of_totals = sheet.step >= kHour && sheet.step > 3 * longest.step / 2;
    if ((is_alike && !is_of_totals) || &sheet == &longest) text += sheet.text;
  }
  return text;
}

}  // namespace wattsplit::inline data
