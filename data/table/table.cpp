#include "data/table/table.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/error.h"

namespace wattsplit::inline data {
namespace {

template <class Value>
void reorder(std::vector<Value>& values, const std::vector<std::uint32_t>& order) {
  std::vector<Value> sorted(values.size());
  std::ranges::transform(order, sorted.begin(), [&](std::uint32_t row) { return values[row]; });
  values = std::move(sorted);
}

/// Replaces the rows [first, end) by their mean, at `kept`. Returns whether their readings differed.
bool merge_rows(Table& table, std::size_t first, std::size_t end, std::size_t kept) {
  bool differed = false;
  table.times[kept] = table.times[first];
  for (std::vector<double>& column : table.columns) {
    double mean = 0;
    double count = 0;
    for (std::size_t row = first; row < end; ++row) {
      if (std::isnan(column[row])) continue;
      differed |= count > 0 && column[row] != mean;
      mean += (column[row] - mean) / ++count;
    }
    column[kept] = count > 0 ? mean : std::nan("");
  }
  return differed;
}

}  // namespace

void sort_rows(Table& table, Clashes& clashes) {
  if (std::ranges::adjacent_find(table.times, std::greater_equal()) == table.times.end()) return;
  if (std::ranges::is_sorted(table.times, std::greater())) {
    std::ranges::reverse(table.times);
    std::ranges::for_each(table.columns, std::ranges::reverse);
  } else if (!std::ranges::is_sorted(table.times)) {
    std::vector<std::uint32_t> order(table.times.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::uint32_t row) { return std::pair(table.times[row], row); });
    reorder(table.times, order);
    for (std::vector<double>& column : table.columns) reorder(column, order);
  }
  std::size_t kept = 0, first_clashing = 0;
  for (std::size_t first = 0, end = 0; first < table.times.size(); first = end, ++kept) {
    while (end < table.times.size() && table.times[end] == table.times[first]) ++end;
    if (!merge_rows(table, first, end, kept)) {
      first_clashing = kept + 1;
      continue;
    }
    if (clashes.count++ == 0) clashes.first = table.times[kept];
    clashes.longest = std::max(clashes.longest, table.times[kept] - table.times[first_clashing]);
  }
  table.times.resize(kept);
  for (std::vector<double>& column : table.columns) column.resize(kept);
}

Table& RowBatches::table(std::size_t first_column, std::size_t columns) {
  Table& table = held_[first_column].table;
  table.columns.resize(columns);
  return table;
}

bool RowBatches::is_ready(const Table& table) {
  std::size_t cells = 0;
  for (const auto& entry : held_) cells += entry.second.table.times.size() * (1 + entry.second.table.columns.size());
  if (cells > kMaxHeldCells) {
    throw InputError("{}: past the limit of {} cells held at once; put the oldest row first, or read fewer columns",
                     name_, kMaxHeldCells);
  }
  if (!streaming_ || table.times.size() < kRows + kLookAhead) return false;
  streaming_ = table.times.front() <= table.times.back();
  return streaming_;
}

void RowBatches::pass_on(std::size_t first_column) { cut(first_column, held_.at(first_column), false); }

void RowBatches::finish() {
  for (auto& [first_column, held] : held_) cut(first_column, held, true);
}

void RowBatches::cut(std::size_t first_column, Held& held, bool to_the_end) {
  Table& table = held.table;
  sort_rows(table, clashes);
  if (!table.times.empty() && table.times[0] < held.earliest) throw OutOfOrder();
  std::size_t done = 0;
  while (done < table.times.size()) {
    const std::size_t size = std::min(table.times.size() - done, kRows + kLookAhead);
    const bool full = size == kRows + kLookAhead;
    if (!full && !to_the_end) break;
    Batch batch{first_column, std::span(table.times).subspan(done, size), {}, full ? kRows : size};
    for (const std::vector<double>& column : table.columns)
      batch.columns.push_back(std::span(column).subspan(done, size));
    visit_(batch);
    done += batch.count;
    if (full) held.earliest = table.times[done];
  }
  const auto drop_done = [&](auto& values) { values.erase(values.begin(), values.begin() + std::ptrdiff_t(done)); };
  drop_done(table.times);
  std::ranges::for_each(table.columns, drop_done);
}

}  // namespace wattsplit::inline data
