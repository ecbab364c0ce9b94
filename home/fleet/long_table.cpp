#include "home/fleet/long_table.h"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <map>
#include <unordered_map>

#include "data/table/bytes.h"
#include "data/table/layout.h"
#include "data/table/records.h"
#include "data/table/text.h"
#include "support/names.h"

namespace wattsplit::home {
namespace {

namespace fs = std::filesystem;

/// One home's rows on their way to the scratch file. There, each piece is its text and then its lines' numbers.
struct Pile {
  LongTable::Part held;
  std::vector<std::array<uint64_t, 3>> pieces;  ///< Offset, bytes of text, rows.
  uint64_t checksum = 0;                        ///< A sum over the rows, so their order does not count.

  void spill(std::ofstream& scratch) {
    if (held.lines.empty()) return;
    pieces.push_back({static_cast<uint64_t>(scratch.tellp()), held.text.size(), held.lines.size()});
    scratch << held.text;
    scratch.write(reinterpret_cast<const char*>(held.lines.data()), std::ssize(std::as_bytes(std::span(held.lines))));
    const LongTable::Part freed = std::exchange(held, {});
  }
};

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
};

}  // namespace

LongTable::LongTable(fs::path file, const std::string& id) : file_(std::move(file)) {
  constexpr std::size_t kMostTitleLines = 40;
  const std::string top = read_top(file_, kTopBytes);
  Names widest;
  for (const char separator : {',', ';', '\t', '|'}) {
    separator_ = separator;
    head_ = {};
    for (RecordReader rows(file_, separator, top); rows.next() && rows.line() <= kMostTitleLines;) {
      const Names cells(rows.cells().begin(), rows.cells().end());
      const std::vector<std::size_t> found = matching_headers(cells, id);
      const bool is_header = cells.size() >= 3 && !found.empty();
      if (is_header && found.size() > 1) throw InputError("{}: several headers are {}", rows.place(), in_quotes(id));
      if (is_header) id_header_ = cells[id_column_ = found[0]];
      append_row(head_.text, rows.cells(), !is_header);
      head_.lines.push_back(static_cast<uint32_t>(rows.line()));
      if (is_header) return;
      if (cells.size() > widest.size()) widest = cells;
    }
  }
  if (widest.size() < 3)
    throw InputError("{}: --id takes a CSV table with a column each for the home, the time and the readings",
                     file_.string());
  throw InputError("{}: no header is {}; did you mean {}?", file_.string(), in_quotes(id),
                   in_quotes(nearest_name(id, widest)));
}

void LongTable::append_row(std::string& text, const std::vector<std::string_view>& cells, bool is_title) const {
  const std::size_t start = text.size();
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (column == id_column_ && !is_title) continue;
    const std::string_view cell = cells[column];
    if (std::ranges::none_of(cell, [&](char c) { return c == separator_ || c == '\n' || c == '\r'; })) {
      text += cell;
    } else {  // A row stays on one line, so that its number can be looked up.
      text += '"';
      std::ranges::replace_copy_if(cell, std::back_inserter(text), [](char c) { return c == '\n' || c == '\r'; }, ' ');
      text += '"';
    }
    text += separator_;
  }
  if (text.size() > start) text.pop_back();
  text += '\n';
}

std::vector<Json> LongTable::sort_into(const fs::path& scratch, const std::function<void(std::size_t)>& progress,
                                       std::size_t most_held) const {
  std::ofstream out(scratch, std::ios::binary);
  std::unordered_map<std::string, Pile, TextHash, std::equal_to<>> piles;
  const auto spill = [&] {
    for (auto& [name, pile] : piles) pile.spill(out);
    if (!out.flush())
      throw InputError("{}: cannot write it; sorting takes as much room as the table, unpacked", scratch.string());
  };
  std::size_t held = 0, count = 0, first_without_id = 0;
  auto pile = piles.end();
  for (RecordReader rows(file_, separator_); rows.next();) {
    const std::string_view id = rows.cell(id_column_);
    if (rows.line() <= head_.lines.back() || id == id_header_ || rows.cell(0).starts_with('#')) continue;
    if (id.empty()) {
      if (first_without_id == 0) first_without_id = rows.line();
      continue;
    }
    if (pile == piles.end() || pile->first != id) pile = piles.find(id);
    if (pile == piles.end()) pile = piles.emplace(id, Pile()).first;
    if (piles.size() > kMostHomesInTable)
      throw InputError("{}: past the limit of {} homes; is {} the right column?", rows.place(), kMostHomesInTable,
                       in_quotes(id_header_));
    Part& part = pile->second.held;
    const std::size_t start = part.text.size();
    append_row(part.text, rows.cells());
    part.lines.push_back(static_cast<uint32_t>(rows.line()));
    pile->second.checksum += TextHash()(std::string_view(part.text).substr(start));
    held += part.text.size() - start + sizeof(uint32_t);
    if (held > most_held) spill(), held = 0;
    if (++count % (1 << 18) == 0) progress(count);
  }
  spill();
  if (piles.empty()) throw InputError("{}: no row has anything under {}", file_.string(), in_quotes(id_header_));

  std::vector<Json> jobs;
  jobs.reserve(piles.size() + 1);
  for (const auto& [name, own] : piles)
    jobs.push_back({{"home", name},
                    {"stamp", fmt::format("{:x}", own.checksum + TextHash()(head_.text))},
                    {"pieces", own.pieces}});
  if (first_without_id > 0) {
    jobs.push_back({{"home", ""},
                    {"error", fmt::format("{}, line {}: this row, and perhaps others, has nothing under {}",
                                          file_.string(), first_without_id, in_quotes(id_header_))}});
  }
  std::ranges::sort(jobs, {}, [](const Json& job) -> const Json& { return job.at("home"); });
  return jobs;
}

LongTable::Part LongTable::part_of(const fs::path& scratch, const Json& job) const {
  std::ifstream in(scratch, std::ios::binary);
  Part part = head_;
  for (const auto& [offset, bytes, rows] : job.at("pieces").get<std::vector<std::array<std::streamsize, 3>>>()) {
    part.text.resize(part.text.size() + bytes);
    part.lines.resize(part.lines.size() + rows);
    in.seekg(offset).read(part.text.data() + part.text.size() - bytes, bytes);
    in.read(reinterpret_cast<char*>(part.lines.data() + part.lines.size() - rows),
            rows * std::streamsize{sizeof(uint32_t)});
  }
  if (!in) throw std::runtime_error(fmt::format("cannot read {} back", scratch.string()));
  return part;
}

std::string LongTable::Part::relocate(const std::string& message, const std::string& file) const {
  constexpr std::string_view kWord = "line ";
  std::string moved;
  std::size_t done = 0;
  // Only a message that opens with the table's name is about its lines, and not the weather's.
  for (std::size_t at = 0;
       message.starts_with(file) && (at = message.find(kWord, std::max(at, file.size()))) != std::string::npos;) {
    at += kWord.size();
    std::size_t line = 0;
    const char* end = std::from_chars(message.data() + at, message.data() + message.size(), line).ptr;
    if (line == 0 || line > lines.size()) continue;
    moved.append(message, done, at - done).append(std::to_string(lines[line - 1]));
    done = end - message.data();
  }
  return moved.append(message, done);
}

}  // namespace wattsplit::home
