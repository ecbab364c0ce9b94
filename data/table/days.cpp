#include "data/table/days.h"

#include <algorithm>
#include <map>

#include "data/table/rows.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

void number_periods(TableFile& file) {
  file.hold_in_memory();
  std::map<Day, int> highest;
  int lowest = 1, most = 0;
  for (RowReader rows(file.source, file.layout, {}); rows.next();) {
    const std::optional<int> number = parse_period(rows.cell(*file.layout.period_column));
    const Stamp* date = rows.stamp();
    if (!number || date == nullptr) continue;
    int& of_day = highest[floor_div(date->clock, kDay)];
    of_day = std::max(of_day, *number);
    lowest = std::min(lowest, *number);
    most = std::max(most, *number);
  }
  Periods& periods = file.periods = {.first = lowest};
  for (const Seconds length : {kHour, 30 * kMinute, 15 * kMinute, 10 * kMinute, 5 * kMinute, kMinute}) {
    periods.length = length;
    if ((most - lowest) * length < kDay + kHour) break;
  }
  for (const auto& [day, number] : highest) {
    const Seconds end = (number - lowest + 1) * periods.length;
    if (lowest == 1 ? end != kDay : end > kDay) periods.counted_days.insert(day);
  }
}

/// The table's first times, each once.
std::vector<Seconds> first_clocks(const TableFile& file, std::string_view top) {
  Source head = file.source;
  head.lines = Lines{top};
  head.date_order_in_doubt = DateOrder::dmy;  // Only the times of day matter.
  std::vector<Seconds> clocks;
  for (RowReader rows(head, file.layout, {}); clocks.size() < 3 && rows.next();) {
    const Stamp* stamp = rows.stamp();
    if (stamp == nullptr) break;
    if (clocks.empty() || clocks.back() != floor_mod(stamp->clock, kDay))
      clocks.push_back(floor_mod(stamp->clock, kDay));
    if (rows.line() > file.layout.first_data_line + file.layout.first_rows.size()) break;
  }
  return clocks;
}

void look_for_ends(TableFile& file, std::string_view top) {
  constexpr Seconds kShortestOfUtilities = 5 * kMinute;
  const std::size_t column = file.layout.clock_column.value_or(file.layout.time_column);
  const auto is_at_24 = [&](const std::vector<std::string>& row) {
    return row[column].starts_with("24:00") || row[column].find(" 24:00") != std::string::npos ||
           row[column].find("T24:00") != std::string::npos;
  };
  const std::vector<Seconds> clocks = first_clocks(file, top);
  if (clocks.size() < 3) return;
  const Seconds step = std::abs(clocks[2] - clocks[1]);
  const bool opens_after_midnight = clocks[0] == step && clocks[1] == 2 * step;
  const bool opens_at_midnight_backwards = clocks[0] == 0 && clocks[1] == kDay - step;
  const bool has_24 = std::ranges::any_of(file.layout.first_rows, is_at_24);
  if (step < kShortestOfUtilities || !(opens_after_midnight || opens_at_midnight_backwards || has_24)) return;

  file.hold_in_memory();
  Seconds earliest = kEndOfLastYear, latest = 0, previous = 0;
  std::size_t midnights = 0, on_same_date = 0;
  for (RowReader rows(file.source, file.layout, {}); rows.next();) {
    const Stamp* stamp = rows.stamp();
    if (stamp == nullptr || stamp->clock == previous) continue;
    const bool is_midnight = floor_mod(stamp->clock, kDay) == 0;
    midnights += is_midnight ? 1 : 0;
    on_same_date +=
        std::abs(stamp->clock - previous) == kDay - step && (is_midnight || floor_mod(previous, kDay) == 0) ? 1 : 0;
    previous = stamp->clock;
    earliest = std::min(earliest, previous);
    latest = std::max(latest, previous);
  }
  file.layout.midnight_ends_date = 2 * on_same_date > midnights;
  const bool runs_to_midnight = floor_mod(earliest, kDay) == step && floor_mod(latest, kDay) == 0;
  if (!file.layout.stamps && (runs_to_midnight || has_24 || file.layout.midnight_ends_date))
    file.layout.stamps = Stamps::end;
}

}  // namespace

void study_days(TableFile& file, std::string_view top) {
  if (file.layout.period_column) return number_periods(file);
  if (file.layout.stamps != Stamps::start) look_for_ends(file, top);
}

}  // namespace wattsplit::inline data
