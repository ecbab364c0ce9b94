#include "data/table/appender.h"

#include <algorithm>
#include <cmath>

namespace wattsplit::inline data {

void Appender::settle() {
  const std::span<Seconds> times = std::span(table_.times).subspan(settled_);
  in_order_ &= settle_repeated_times(times, repeated_);
  for (const RowRange& strays : find_strays(times, leaps_)) {
    const std::size_t leap = std::ranges::lower_bound(leaps_, strays.first) - leaps_.begin();
    strays_.push_back(
        {strays.first == 0 ? first_line_ : leap_lines_[leap], times[strays.first], strays.end - strays.first});
    for (std::size_t row = strays.first; row < strays.end; ++row) times[row] = kStray;
  }
  repeated_.clear();
  leaps_.clear();
  leap_lines_.clear();
  if (std::ranges::count(times, kStray) == 0) return;
  for (std::vector<double>& column : table_.columns) {
    std::size_t kept = settled_;
    for (std::size_t row = settled_; row < column.size(); ++row) {
      if (table_.times[row] != kStray) column[kept++] = column[row];
    }
    column.resize(kept);
  }
  std::erase(table_.times, kStray);
}

void Appender::add_notes(std::string_view file, std::string_view line_word, std::vector<std::string>& notes) const {
  const auto note = [&](const std::string& text) {
    if (std::ranges::count(notes, text) == 0) notes.push_back(text);
  };
  if (!in_order_) {
    note(
        fmt::format("{}: its rows are in no order, so the two hours that share their local times when the clocks go "
                    "back may be mixed up",
                    file));
  }
  constexpr std::size_t kMostShown = 5;
  for (const Strays& strays : std::span(strays_).first(std::min(strays_.size(), kMostShown))) {
    note(fmt::format("{}, {} {}: {} is far from the times around it, so {} left out", file, line_word, strays.line,
                     format_time(strays.time),
                     strays.count == 1 ? "the row is" : fmt::format("the {} rows from there on are", strays.count)));
  }
  if (strays_.size() > kMostShown)
    note(fmt::format("{}: rows with such times are left out in {} more places", file, strays_.size() - kMostShown));
}

}  // namespace wattsplit::inline data
