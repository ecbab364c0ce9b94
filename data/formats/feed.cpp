#include "data/formats/feed.h"

#include <algorithm>
#include <cmath>

#include "data/frame.h"
#include "data/power/counter.h"
#include "data/power/resample.h"
#include "data/power/spikes.h"
#include "data/table/rows.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr std::ptrdiff_t kRowsToJudgeBy = 1024;

TableFile table_in(const Catalogue& catalogue, const Source& source) {
  const auto* table = dynamic_cast<const TableFile*>(catalogue.recordings()[0].get());
  if (table == nullptr) throw InputError("{}: a stream has to be lines of text", source.file.string());
  return *table;
}

bool is_blank(const Table& table, std::size_t row) {
  return std::ranges::all_of(table.columns, [&](const std::vector<double>& column) { return std::isnan(column[row]); });
}

/// The first row that a counter's reading may still be judged a stray from: the one before any recent fall.
std::size_t before_open_dip(std::span<const double> values, std::optional<bool> cumulative) {
  const std::size_t first = values.size() - std::min(values.size(), kLongestDip + kSteadyRun);
  std::optional<std::size_t> last;
  for (std::size_t row = first; row < values.size(); ++row) {
    if (std::isnan(values[row])) continue;
    if (last && values[row] < values[*last])
      return cumulative.value_or(trend_of(values.subspan(first)).climbs()) ? *last : values.size();
    last = row;
  }
  return values.size();
}

}  // namespace

Feed::Feed(const Catalogue& catalogue, const Source& source, Zone default_zone)
    : HeldRows(catalogue, source.columns),
      file_(table_in(catalogue, source)),
      default_zone_(std::move(default_zone)),
      counts_(tables),
      latest_times_(kept.size()) {
  settle_notation();
}

// A file is searched for a cell that tells how to read the others. A stream has only its opening to go by.
void Feed::settle_notation() {
  std::vector<std::size_t> columns;
  columns.reserve(kept.size());
  for (const std::size_t channel : kept_channels) columns.push_back(file_.cells[channel].column);
  RowReader rows(file_.source, file_.layout, columns);
  std::optional<DateOrder> order = file_.source.date_order;
  std::string doubt;
  try {
    while (rows.next()) {
      const std::optional<Stamp> day_first = parse_stamp(rows.time_text(), DateOrder::dmy);
      const std::optional<Stamp> month_first = parse_stamp(rows.time_text(), DateOrder::mdy);
      const std::optional<Stamp>& stamp = day_first ? day_first : month_first;
      if (!stamp) continue;
      if (stamp->depends_on_order && day_first && month_first) {
        doubt = fmt::format("{}: a stream cannot be searched for the order of dates like {}; give --date-order",
                            rows.place(), in_quotes(rows.time_text()));
      } else if (stamp->depends_on_order && !order && rows.stamp() != nullptr) {
        order = day_first ? DateOrder::dmy : DateOrder::mdy;
      }
      const std::optional<std::string> stated = file_.stated_zone(default_zone_);
      if (!stamp->utc_offset && !clock_zone_) clock_zone_ = stated ? Zone(*stated) : default_zone_;
      for (const std::size_t column : columns) {
        if (is_number(rows.cell(column))) rows.number(column);
      }
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): adding that line will report it.
  }
  if (!order) order = file_.source.date_order_in_doubt;
  if (!order && !doubt.empty()) throw InputError("{}", doubt);
  file_.source.date_order = order;
  file_.source.decimal = rows.decimal();
  file_.source.lines.reset();
}

std::vector<std::string> Feed::add(const Lines& line) {
  file_.source.lines = line;
  RowBatches batches(file_.source.file.string(), false, {});
  try {
    file_.read(kept, default_zone_, batches, read_log);
  } catch (const InputError& error) {
    return {error.what()};
  }
  read_log.notes.clear();
  std::vector<std::string> skipped;
  for (std::size_t i = 0; i < tables.size(); ++i) {
    const Table& read = batches.table(i, tables[i].columns.size());
    if (read.times.empty()) continue;
    StreamRow row{choose_pass(read.times[0]), line.first, i};
    for (const std::vector<double>& column : read.columns) row.values.push_back(column[0]);
    admit(leaps_.add(std::move(row)), skipped);
  }
  return skipped;
}

std::vector<std::string> Feed::end() {
  std::vector<std::string> skipped;
  admit(leaps_.end(), skipped);
  return skipped;
}

// On its own, a time of the hour that happens twice is read as the first. It is the second if the clock has gone back.
Seconds Feed::choose_pass(Seconds time) const {
  const std::optional<Seconds> latest = leaps_.latest();
  if (!clock_zone_ || !latest || time > *latest) return time;
  const Seconds later = clock_zone_->instants_of(time + clock_zone_->offset_at(time)).later;
  const Seconds expected = *latest + std::min(leaps_.last_distance(), kHour);
  return std::abs(later - expected) < expected - time ? later : time;
}

void Feed::admit(const LeapFilter::Outcome& outcome, std::vector<std::string>& skipped) {
  const auto skip = [&](const StreamRow& row, const std::string& why) {
    skipped.push_back(
        fmt::format("{}, line {}: {} {}", file_.source.file.string(), row.line, format_time(row.time), why));
  };
  if (const std::size_t count = outcome.strays.size(); count > 0) {
    skip(outcome.strays[0], fmt::format("is far from the times around it{}",
                                        count > 1 ? fmt::format(", as are the {} rows after it", count - 1) : ""));
  }
  if (outcome.false_start) {
    skip(*outcome.false_start, "is far from the times that follow, as are the rows just after it");
    for (std::size_t table = 0; table < tables.size(); ++table) erase_rows(table, 0, std::ssize(tables[table].times));
    latest_times_.assign(kept.size(), {});
  }
  for (const StreamRow& row : outcome.passed) {
    if (settled_ && row.time < *settled_) {
      skip(row, fmt::format("comes too late, as the time up to {} is settled", format_time(*settled_)));
      continue;
    }
    insert(row);
    std::optional<Seconds> earliest = settled_of(0);
    for (std::size_t index = 1; index < kept.size(); ++index) earliest = std::min(earliest, settled_of(index));
    settled_ = std::max(settled_, earliest);
  }
}

// Lines that share a time are averaged as they come, so that any number of them take one row.
void Feed::insert(const StreamRow& row) {
  Table &table = tables[row.table], &counts = counts_[row.table];
  const std::ptrdiff_t at = std::ranges::lower_bound(table.times, row.time) - table.times.begin();
  if (at == std::ssize(table.times) || table.times[at] != row.time) {
    table.times.insert(table.times.begin() + at, row.time);
    for (std::vector<double>& column : table.columns) column.insert(column.begin() + at, kMissing);
    for (std::vector<double>& column : counts.columns) column.insert(column.begin() + at, 0);
  }
  for (std::size_t i = 0; i < row.values.size(); ++i) {
    const double value = row.values[i];
    if (std::isnan(value)) continue;
    double &mean = table.columns[i][at], &count = counts.columns[i][at];
    if (count > 0 && value != mean) clashing_.insert(row.time);
    mean = count++ == 0 ? value : mean + (value - mean) / count;
    std::set<Seconds>& latest = latest_times_[shares_times ? i : row.table];
    latest.insert(row.time);
    if (latest.size() > kLongestDip + 2 * kSteadyRun + 1) latest.erase(latest.begin());
  }
  clashes = {clashing_.size(), clashing_.empty() ? 0 : *clashing_.begin()};

  // A meter may say "unavailable" for months. The rows at the two ends of such a stretch say it all.
  const std::ptrdiff_t rows = std::ssize(table.times);
  std::ptrdiff_t blank = 0;
  while (blank < rows && is_blank(table, rows - 1 - blank)) ++blank;
  if (blank > kRowsToJudgeBy / 4) erase_rows(row.table, rows - blank + 2 * kSteadyRun, rows - 2 * kSteadyRun);
}

void Feed::erase_rows(std::size_t table, std::ptrdiff_t first, std::ptrdiff_t end) {
  std::vector<Seconds>& times = tables[table].times;
  if (first < end) clashing_.erase(clashing_.lower_bound(times[first]), clashing_.upper_bound(times[end - 1]));
  const auto erase = [&](auto& values) { values.erase(values.begin() + first, values.begin() + end); };
  erase(times);
  std::ranges::for_each(tables[table].columns, erase);
  std::ranges::for_each(counts_[table].columns, erase);
}

Unit Feed::unit_of(std::size_t index) const {
  return file_.source.unit.value_or(channels[kept_channels[index]].unit.value_or(Unit::w));
}

// The readings after one tell how long it lasts: whether a long distance is a gap, or the meter's new interval.
std::optional<Seconds> Feed::settled_of(std::size_t index) {
  const std::set<Seconds>& latest = latest_times_[index];
  const std::size_t later = kept_quantities[index] == Quantity::power ? kSteadyRun : 0;
  if (latest.size() <= later) return std::nullopt;
  const Seconds time = *std::next(latest.rbegin(), static_cast<std::ptrdiff_t>(later));
  if (later == 0 || !is_energy(unit_of(index))) return time;
  const Table& table = table_of(index);
  const std::size_t open = before_open_dip(table.columns[column_of(index)], channels[kept_channels[index]].cumulative);
  if (open == table.times.size() || time < table.times[open]) return time;
  const auto before = latest.lower_bound(table.times[open]);
  return before == latest.begin() ? std::nullopt : std::optional(*std::prev(before));
}

void Feed::recognise_counters() {
  for (std::size_t index = 0; index < kept.size(); ++index) {
    std::optional<bool>& cumulative = channels[kept_channels[index]].cumulative;
    if (cumulative || !is_energy(unit_of(index))) continue;
    const Table& table = table_of(index);
    const Trend trend = trend_of(table.columns[column_of(index)]);
    const bool stands_far_up =
        trend.steps >= kSteadyRun && trend.rises + trend.falls == 0 &&
        to_watts(trend.first, unit_of(index), std::max<Seconds>(usual_interval(table.times), 1)) > kPlausibleWatts;
    if (stands_far_up || (trend.steps >= kRowsToJudgeBy / 4 && trend.climbs())) cumulative = true;
  }
}

void Feed::forget_before(Seconds time) {
  for (std::size_t table = 0; table < tables.size(); ++table) {
    const std::vector<Seconds>& times = tables[table].times;
    const std::ptrdiff_t before = std::ranges::lower_bound(times, time) - times.begin();
    if (before > kRowsToJudgeBy) erase_rows(table, 0, before - kRowsToJudgeBy);
  }
}

}  // namespace wattsplit::inline data
