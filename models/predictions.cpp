#include "models/predictions.h"

#include <fmt/compile.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "data/table/text.h"
#include "support/csv.h"
#include "support/error.h"

namespace wattsplit::inline models {
namespace {

std::string header_line(std::size_t homes, const Names& targets) {
  std::string text = homes > 1 ? "time,home" : "time";
  for (const std::string& target : targets) text.append(",").append(csv_text(target));
  return text + '\n';
}

std::string home_cell(std::size_t homes, const std::string& home) {
  return homes > 1 ? fmt::format(",{}", csv_text(home)) : "";
}

}  // namespace

Prediction blank_unmetered(Prediction prediction, const Frame& frame) {
  const Rows& rows = prediction.rows;
  const Column& mains = frame.column("mains");
  for (int64_t row = 0; row < rows.size(); ++row) {
    if (std::isnan(mains[rows.begin + row]) || frame.lacks_inputs_at(rows.begin + row))
      std::fill_n(&prediction.watts.at(row, 0), prediction.watts.channels, kMissing);
  }
  return prediction;
}

void write_predictions(std::span<const Prediction> predictions, const Names& targets,
                       const std::function<void(std::string_view)>& write, bool with_header) {
  std::string text = with_header ? header_line(predictions.size(), targets) : "";
  for (const Prediction& prediction : predictions) {
    const std::string home = home_cell(predictions.size(), prediction.home);
    for (int64_t row = 0; row < prediction.rows.size(); ++row) {
      append_time(text, prediction.grid.time(prediction.rows.begin + row));
      text += home;
      for (int c = 0; c < prediction.watts.channels; ++c) {
        char digits[32] = {','};  // The shortest that read back as the same float.
        const float watts = prediction.watts.at(row, c);
        text.append(digits, std::isnan(watts) ? digits + 1 : fmt::format_to(digits + 1, FMT_COMPILE("{}"), watts));
      }
      text += '\n';
      if (text.size() < 1 << 20) continue;
      write(text);
      text.clear();
    }
  }
  write(text);
}

// A meter's file may have our times and a load's name. But its numbers are rounded or padded, where ours are the
// shortest that give a float back, and often run to eight digits.
bool looks_like_predictions(std::string_view head) {
  const std::size_t header_end = head.find('\n');
  if (!head.starts_with("time,") || header_end == head.npos) return false;
  if (has_word(head.substr(0, header_end), {"mains", "aggregate", "power", "w", "kw", "wh", "kwh"})) return false;
  bool has_many_digits = false;
  std::istringstream lines(std::string(head.substr(header_end + 1, head.rfind('\n') - header_end)));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line);
    std::string cell;
    if (!std::getline(cells, cell, ',') || cell.size() != format_time(0).size() || !cell.ends_with('Z')) return false;
    while (std::getline(cells, cell, ',')) {
      float watts = 0;
      std::from_chars(cell.data(), cell.data() + cell.size(), watts);
      if (!cell.empty() && cell != fmt::format("{}", watts)) return false;
      has_many_digits |= std::ranges::count_if(cell, is_digit) >= 8;
    }
  }
  return has_many_digits;
}

void parse_predictions(std::string_view text, const Names& targets, std::span<Prediction> predictions) {
  int64_t line = 1;
  const auto expect = [&](std::string_view wanted) {
    if (!text.starts_with(wanted)) throw InputError("line {}: these are not this run's predictions", line);
    text.remove_prefix(wanted.size());
  };
  expect(header_line(predictions.size(), targets));
  std::string start;
  for (Prediction& prediction : predictions) {
    const std::string home = home_cell(predictions.size(), prediction.home);
    for (int64_t row = 0; row < prediction.rows.size(); ++row) {
      ++line;
      start.clear();
      append_time(start, prediction.grid.time(prediction.rows.begin + row));
      expect(start += home);
      for (int c = 0; c < prediction.watts.channels; ++c) {
        expect(",");
        float& watts = prediction.watts.at(row, c) = kMissing;
        text.remove_prefix(std::from_chars(text.begin(), text.end(), watts).ptr - text.begin());
      }
      expect("\n");
    }
  }
  if (!text.empty()) throw InputError("line {}: the run's predictions end before it", line + 1);
}

}  // namespace wattsplit::inline models
