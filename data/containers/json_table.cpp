// JSON has no one form for a table. These are read, at any depth:
//   [{"time": ..., "value": ...}, ...]   records, also one to a line
//   [[time, value], ...]                 pairs, or longer rows
//   {"time": [...], "value": [...]}      columns
//   {"2024-03-31T13:30": value, ...}     values by their times

#include "support/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "data/containers/containers.h"
#include "data/containers/csv_text.h"
#include "data/table/records.h"
#include "data/table/sample.h"
#include "data/table/words.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

// Its objects are trees. The project's own type keeps keys in order, which takes quadratic time on many thousands.
using Document = nlohmann::json;
using Fields = std::vector<std::pair<std::string, std::string>>;

constexpr std::size_t kMaxJsonBytes = std::size_t{64} << 20;
constexpr int kMaxJsonDepth = 32;

std::string text_of(const Document& value) {
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
}

bool is_time(const Document& value) { return value.is_primitive() && is_stamp(text_of(value)); }

bool is_list_of_scalars(const Document& value) { return value.is_array() && !value.empty() && value[0].is_primitive(); }

class JsonTable {
 public:
  explicit JsonTable(const std::filesystem::path& file) : file_(file), rows_(file) {}

  /// `around` is what the enclosing objects say of all that is within them, such as its unit.
  void add(const Document& node, const Fields& around, int depth = 0) {
    if (depth > kMaxJsonDepth) throw InputError("{}: nested past the limit of {}", file_.string(), kMaxJsonDepth);
    if (node.is_array()) return add_list(node, around, depth);
    if (!node.is_object() || node.empty()) return;
    if (is_stamp(node.begin().key())) return add_by_time(node, around);
    const std::size_t before = count_;
    Fields within = around;
    for (const auto& [key, value] : node.items()) {
      if (value.is_string() && describes_readings(key) && within.size() < kMostColumns)
        within.emplace_back(key, text_of(value));
    }
    add_columns(node, within);
    for (const auto& [key, value] : node.items()) {
      if (!holds_list(value, depth)) continue;
      within.emplace_back("series", key);
      add(value, within, depth + 1);
      within.pop_back();
    }
    if (count_ == before && (in_table_ || std::ranges::any_of(node, is_time)) && may_be_record_)
      add_record(node, around);
  }

  /// One of JSON Lines.
  void add_line(const Document& node) {
    may_be_record_ = true;
    is_list_of_scalars(node) ? add_tuple(node, {}) : add(node, {});
    in_table_ = count_ > 0;
  }

  std::string text() && {
    if (count_ == 0)
      throw InputError(
          "{}: this is JSON, but has no list of times and values, like [{{\"time\": \"2024-03-31 13:30\", \"W\": "
          "250}}]",
          file_.string());
    std::vector<std::string_view> headers(columns_.size());
    for (const auto& [header, column] : columns_) headers[column] = header;
    CsvText header(file_);
    for (const std::string_view name : headers) header.cell(name);
    header.end_row();
    return std::move(rows_.text.insert(0, header.text));
  }

 private:
  static constexpr std::size_t kMostColumns = 2000;

  bool describes_readings(const std::string& key) {
    if (describing_keys_.size() > kMostColumns) describing_keys_.clear();
    const auto [known, is_new] = describing_keys_.try_emplace(key);
    if (is_new)
      known->second = (mentions(key, Topic::unit) && !mentions(key, Topic::time)) || mentions(key, Topic::kind) ||
                      mentions(key, Topic::zone) || key == "name";
    return known->second;
  }

  static bool holds_list(const Document& node, int depth) {
    if (!node.is_object() || node.empty()) return node.is_array() && !is_list_of_scalars(node);
    return depth > kMaxJsonDepth || is_stamp(node.begin().key()) ||
           std::ranges::any_of(node,
                               [&](const Document& value) { return value.is_array() || holds_list(value, depth + 1); });
  }

  void add_list(const Document& list, const Fields& around, int depth) {
    const bool was_in_table = std::exchange(in_table_, false), could_be_record = std::exchange(may_be_record_, true);
    const std::size_t before = count_;
    for (const Document& item : list) {
      is_list_of_scalars(item) ? add_tuple(item, around) : add(item, around, depth + 1);
      // Once a list has shown itself a table, a record with a bad time is a fault to report.
      in_table_ = count_ == before + 1 || (in_table_ && count_ > before);
    }
    in_table_ = was_in_table;
    may_be_record_ = could_be_record;
  }

  void add_tuple(const Document& tuple, Fields fields) {
    if (!in_table_ && std::ranges::none_of(tuple, is_time)) return;
    const std::size_t time = tuple.size() == 2 && is_time(tuple[1]) && !is_time(tuple[0]) ? 1 : 0;
    for (std::size_t i = 0; i < tuple.size(); ++i)
      fields.emplace_back(i == time           ? "time"
                          : tuple.size() == 2 ? "value"
                                              : fmt::format("column{}", i + 1),
                          tuple[i].is_primitive() ? text_of(tuple[i]) : "");
    add_row(fields);
  }

  void add_by_time(const Document& values, const Fields& around) {
    for (const auto& [time, value] : values.items()) {
      Fields fields = around;
      // As in {"Power (kW)": {time: value}}, where the key is the header.
      const bool is_named = !fields.empty() && fields.back().first == "series";
      fields.emplace_back("time", time);
      if (value.is_primitive()) {
        if (is_named) fields[around.size() - 1].first = "register";
        fields.emplace_back("value", text_of(value));
      }
      value.is_object() ? add_record(value, fields) : add_row(fields);
    }
  }

  void add_columns(const Document& node, const Fields& around) {
    const auto times = std::ranges::find_if(
        node, [](const Document& value) { return is_list_of_scalars(value) && is_time(value[0]); });
    if (times == node.end() || node.size() > kMostColumns) return;
    for (std::size_t row = 0; row < times->size(); ++row) {
      Fields fields = around;
      for (const auto& [key, column] : node.items()) {
        if (column.is_array() && column.size() == times->size() && column[row].is_primitive())
          fields.emplace_back(key, text_of(column[row]));
      }
      if (fields.size() < around.size() + 2) return;
      add_row(fields);
    }
  }

  void add_record(const Document& record, Fields fields) {
    for (const auto& [key, value] : record.items()) {
      if (value.is_primitive()) fields.emplace_back(key, text_of(value));
      if (!value.is_object()) continue;
      for (const auto& [inner, part] : value.items()) {
        if (part.is_primitive()) fields.emplace_back(fmt::format("{}.{}", key, inner), text_of(part));
      }
    }
    add_row(fields);
  }

  void add_row(const Fields& fields) {
    cells_.assign(columns_.size(), {});
    for (const auto& [header, text] : fields) {
      const std::size_t column = columns_.try_emplace(header, columns_.size()).first->second;
      if (columns_.size() > kMostColumns)
        throw InputError("{}: past the limit of {} columns", file_.string(), kMostColumns);
      cells_.resize(columns_.size());
      cells_[column] = text;
    }
    for (const std::string_view cell : cells_) rows_.cell(cell);
    rows_.end_row();
    ++count_;
  }

  const std::filesystem::path& file_;
  CsvText rows_;
  std::map<std::string, std::size_t> columns_;
  std::map<std::string, bool> describing_keys_;
  std::vector<std::string_view> cells_;
  std::size_t count_ = 0;
  bool may_be_record_ = false;  ///< Within a list.
  bool in_table_ = false;
};

/// Python writes a missing number as NaN, which JSON lacks. It becomes empty text, of the same length, so that a
/// message still has the right column.
std::string without_nan(std::string text) {
  bool in_string = false;
  for (std::size_t at = 0, last = text.rfind("NaN"); last != std::string::npos && at <= last; ++at) {
    if (in_string && text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      in_string = !in_string;
    } else if (!in_string && text.compare(at, 3, "NaN") == 0) {
      std::ranges::copy(std::string_view("\"\" "), &text[at]);
      at += 2;
    }
  }
  return text;
}

Document parse_document(std::string_view text, const std::string& place) {
  try {
    return Document::parse(without_nan(std::string(text)), nullptr, /*allow_exceptions=*/true,
                           /*ignore_comments=*/true);
  } catch (const Document::exception& error) {
    const std::string_view what = error.what();
    throw InputError("{}: the JSON is damaged or cut short: {}", place, what.substr(what.find("] ") + 2, 160));
  }
}

std::string_view from_first_sign(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n\xEF\xBB\xBF"), text.size()));
}

/// From the first line on that is neither a comment nor the fence of a Markdown listing.
std::string_view past_comments(std::string_view text) {
  while ((text = from_first_sign(text)).starts_with("//") || text.starts_with("```"))
    text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  return text;
}

void add_json_lines(const std::filesystem::path& file, JsonTable& table) {
  constexpr std::size_t kBlock = 1 << 16;
  TextStream stream(file);
  std::string unread;
  std::size_t number = 0;
  for (bool at_end = false, after_return = false; !at_end;) {
    const std::string block = stream.read_up_to(kBlock);
    at_end = block.empty();
    unread += at_end ? "\n" : block;
    std::size_t first = 0;
    for (std::size_t end = 0; (end = unread.find_first_of("\r\n", first)) != std::string::npos; first = end + 1) {
      const std::string_view line = past_comments(std::string_view(unread).substr(first, end - first));
      number += unread[end] == '\n' && after_return ? 0 : 1;
      after_return = unread[end] == '\r';
      if (!line.empty()) table.add_line(parse_document(line, fmt::format("{}, line {}", file.string(), number)));
    }
    if (unread.erase(0, first).size() > kMaxLineBytes)
      throw InputError("{}, line {}: longer than the limit of {} bytes", file.string(), number + 1, kMaxLineBytes);
  }
}

}  // namespace

bool is_json(std::string_view top) {
  top = past_comments(top);
  if (!top.starts_with('{') && !top.starts_with('[')) return false;
  // A header such as "[time],[W]" is not.
  const std::string_view next = from_first_sign(top.substr(1));
  return next.empty() || next.find_first_of("{[\"]}") == 0 || (is_digit(next[0]) && top.find(',') < top.find(']'));
}

std::string json_as_csv(const std::filesystem::path& file, std::string_view top) {
  JsonTable table(file);
  top = past_comments(top);
  const std::size_t end_of_line = top.find_first_of("\r\n");
  if (end_of_line != top.npos && !from_first_sign(top.substr(end_of_line)).empty() &&
      Document::accept(without_nan(std::string(top.substr(0, end_of_line))))) {
    add_json_lines(file, table);
  } else if (const std::optional<std::string> whole = read_whole(file, kMaxJsonBytes)) {
    table.add(parse_document(*whole, file.string()), {});
  } else {
    throw InputError("{}: past the limit of {} MiB of JSON; save it as JSON Lines or CSV", file.string(),
                     kMaxJsonBytes >> 20);
  }
  return std::move(table).text();
}

}  // namespace wattsplit::inline data
