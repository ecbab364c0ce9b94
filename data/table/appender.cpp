#include "data/table/appender.h"

#include <algorithm>
#include <cmath>

namespace wattsplit::inline data {

void Appender::append_all(std::span<const Seconds> times, std::span<const std::span<const double>> columns,
                          std::size_t first_line) {
  std::vector<double> values(columns.size());
  for (std::size_t row = 0; row < times.size();) {
    // One row goes the long way, and after it all are copied up to the next leap, or the next look at the batches.
    std::ranges::transform(columns, values.begin(), [&](std::span<const double> column) { return column[row]; });
    append({times[row], times[row]}, values, first_line + row);
    const std::size_t first = ++row, room = RowBatches::kLookAhead - 1 - appended_ % RowBatches::kLookAhead;
    const std::size_t most = table_.times.size() == settled_ ? first : std::min(times.size(), first + room);
    while (row < most && std::abs(times[row] - times[row - 1]) < kLeap) ++row;
    const auto copy = [&](auto& to, const auto& from) { to.insert(to.end(), from.data() + first, from.data() + row); };
    copy(table_.times, times);
    for (std::size_t i = 0; i < columns.size(); ++i) copy(table_.columns[i], columns[i]);
    appended_ += row - first;
  }
}

// Within the hour that happens twice, the rows still to come decide which pass is meant, and after a leap whether it
// was one.
void Appender::pass_on_if_ready(bool in_repeated_hour) {
  const std::size_t row = table_.times.size() - settled_ - 1;
  if (!batches_.is_ready(table_) || in_repeated_hour || (!leaps_.empty() && row <= leaps_.back() + kMostStrays)) return;
  settle();
  batches_.pass_on(first_column_);
  settled_ = table_.times.size();
}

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
