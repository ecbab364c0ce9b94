#include "data/formats/feed.h"

#include <algorithm>
#include <cmath>

#include "data/formats/catalogue.h"
#include "data/frame.h"
#include "data/power/counter.h"
#include "data/power/resample.h"
#include "data/power/spikes.h"
#include "data/table/rows.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr std::ptrdiff_t kRowsToJudgeBy = 1024;
constexpr Seconds kLongestPlainLeap = kHour;

TableFile table_of(const Source& source) {
  const Recordings recordings = open_recordings(source);
  const auto* table = dynamic_cast<const TableFile*>(recordings[0].get());
  if (table == nullptr) throw InputError("{}: a stream has to be lines of text", source.file.string());
  return *table;
}

bool is_blank(const Table& table, std::size_t row) {
  return std::ranges::all_of(table.columns, [&](const std::vector<double>& column) { return std::isnan(column[row]); });
}

void erase_rows(Table& table, std::ptrdiff_t first, std::ptrdiff_t end) {
  const auto erase = [&](auto& values) { values.erase(values.begin() + first, values.begin() + end); };
  erase(table.times);
  std::ranges::for_each(table.columns, erase);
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

Feed::Feed(const Source& source, Zone default_zone) : file_(table_of(source)), default_zone_(std::move(default_zone)) {
  Recording::operator=(file_);
  const auto keep = [&](const Channel& channel, const SourceColumn* column) {
    if (std::ranges::count(kept_, channel.header, &Wanted::header) > 0) return;
    kept_.push_back({channel.header, column ? column->missing : std::nullopt, column == nullptr});
    channel_of_.push_back(&channel - channels.data());
    is_power_.push_back(column == nullptr || column->quantity == Quantity::power);
    units_.push_back(source.unit.value_or(channel.unit.value_or(Unit::w)));
  };
  const Catalogue catalogue(source);
  for (const SourceColumn& column : source.columns) {
    for (const std::string& header : column.headers) {
      for (const Term& term : catalogue.terms(header)) keep(channels[term.channel], &column);
    }
  }
  for (const Channel& channel : channels) {
    if (source.columns.empty() && channel.listed) keep(channel, nullptr);
  }
  if (kept_.empty()) throw InputError("{}: no column holds numbers", place);
  tables_.resize(shares_times ? 1 : kept_.size());
  for (Table& table : tables_) table.columns.resize(shares_times ? kept_.size() : 1);
  settle_notation();
}

// A file is searched for a cell that tells how to read the others. A stream has only its opening to go by.
void Feed::settle_notation() {
  std::vector<std::size_t> columns;
  columns.reserve(kept_.size());
  for (const std::size_t channel : channel_of_) columns.push_back(file_.cells[channel].column);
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
      const std::optional<std::string>& stated = file_.source.timezone ? file_.source.timezone : file_.stamp_zone;
      if (!stamp->utc_offset && !clock_zone_) clock_zone_ = stated ? Zone(*stated) : default_zone_;
      for (const std::size_t column : columns) {
        if (is_number(rows.cell(column))) rows.number(column);
      }
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): adding that line will report it.
  }
  if (!order && !doubt.empty()) throw InputError("{}", doubt);
  file_.source.date_order = order;
  file_.source.decimal = rows.decimal();
  file_.source.lines.reset();
}

void Feed::add(const Lines& line) {
  file_.source.lines = line;
  RowBatches batches(file_.source.file.string(), false, {});
  file_.read(kept_, default_zone_, batches, log_);
  log_.notes.clear();
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    const Table& read = batches.table(i, tables_[i].columns.size());
    if (read.times.empty()) continue;
    Row row{i, choose_pass(read.times[0]), {}, line.first};
    for (const std::vector<double>& column : read.columns) row.values.push_back(column[0]);
    admit(row);
  }
}

// On its own, a time of the hour that happens twice is read as the first. It is the second if the clock has gone back.
Seconds Feed::choose_pass(Seconds time) const {
  if (!clock_zone_ || !newest_ || time > *newest_) return time;
  const Seconds later = clock_zone_->instants_of(time + clock_zone_->offset_at(time)).later;
  const Seconds expected = *newest_ + last_distance_;
  return std::abs(later - expected) < expected - time ? later : time;
}

void Feed::admit(const Row& row) {
  if (leap_) {
    const Row leap = *std::exchange(leap_, {});
    if (row.time >= leap.time - kLongestPlainLeap) {
      insert(leap);
    } else {
      strays_.push_back(fmt::format("{}, line {}: {} is far ahead of the lines around it", file_.source.file.string(),
                                    leap.line, format_time(leap.time)));
    }
  }
  if (settled_ && row.time < *settled_) {
    throw InputError("{}, line {}: {} comes too late, as the time up to {} is settled", file_.source.file.string(),
                     row.line, format_time(row.time), format_time(*settled_));
  }
  if (!newest_ || row.time > *newest_ + kLongestPlainLeap) {
    leap_ = row;
  } else {
    insert(row);
  }
}

void Feed::end() {
  if (leap_) insert(*std::exchange(leap_, {}));
}

void Feed::insert(const Row& row) {
  Table& table = tables_[row.table];
  const std::ptrdiff_t at = std::ranges::upper_bound(table.times, row.time) - table.times.begin();
  table.times.insert(table.times.begin() + at, row.time);
  for (std::size_t i = 0; i < row.values.size(); ++i)
    table.columns[i].insert(table.columns[i].begin() + at, row.values[i]);
  if (newest_ && row.time > *newest_) last_distance_ = std::min(row.time - *newest_, kHour);
  newest_ = std::max(row.time, newest_.value_or(row.time));

  // A meter may say "unavailable" for months. The rows at the two ends of such a stretch say it all.
  const std::ptrdiff_t rows = std::ssize(table.times);
  std::ptrdiff_t blank = 0;
  while (blank < rows && is_blank(table, rows - 1 - blank)) ++blank;
  if (blank > kRowsToJudgeBy / 4) erase_rows(table, rows - blank + 2 * kSteadyRun, rows - 2 * kSteadyRun);

  std::optional<Seconds> earliest = settled_of(0);
  for (std::size_t kept = 1; kept < kept_.size(); ++kept) earliest = std::min(earliest, settled_of(kept));
  settled_ = std::max(settled_, earliest);
}

// The readings after one tell how long it lasts: whether a long distance is a gap, or the meter's new interval.
std::optional<Seconds> Feed::settled_of(std::size_t kept) const {
  const Table& table = tables_[shares_times ? 0 : kept];
  const std::vector<double>& values = table.columns[shares_times ? kept : 0];
  const std::size_t open =
      is_energy(units_[kept]) ? before_open_dip(values, channels[channel_of_[kept]].cumulative) : values.size();
  std::size_t later = 0;
  std::optional<Seconds> time;
  for (std::size_t row = values.size(); row-- > 0;) {
    if (std::isnan(values[row]) || table.times[row] == time) continue;
    time = table.times[row];
    if (!is_power_[kept] || (later++ >= kSteadyRun && row < open)) return time;
  }
  return std::nullopt;
}

void Feed::recognise_counters() {
  for (std::size_t kept = 0; kept < kept_.size(); ++kept) {
    std::optional<bool>& cumulative = channels[channel_of_[kept]].cumulative;
    if (cumulative || !is_energy(units_[kept])) continue;
    const Table& table = tables_[shares_times ? 0 : kept];
    const Trend trend = trend_of(table.columns[shares_times ? kept : 0]);
    const bool stands_far_up =
        trend.steps >= kSteadyRun && trend.rises + trend.falls == 0 &&
        to_watts(trend.first, units_[kept], std::max<Seconds>(usual_interval(table.times), 1)) > kPlausibleWatts;
    if (stands_far_up || (trend.steps >= kRowsToJudgeBy / 4 && trend.climbs())) cumulative = true;
  }
}

void Feed::forget_before(Seconds time) {
  for (Table& table : tables_) {
    const std::ptrdiff_t before = std::ranges::lower_bound(table.times, time) - table.times.begin();
    if (before > kRowsToJudgeBy) erase_rows(table, 0, before - kRowsToJudgeBy);
  }
}

std::size_t Feed::size() const {
  std::size_t rows = 0;
  for (const Table& table : tables_) rows += table.times.size();
  return rows;
}

void Feed::read(std::span<const Wanted> wanted, const Zone& /*default_zone*/, RowBatches& batches, ReadLog& log) const {
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const std::size_t kept = std::ranges::find(kept_, wanted[i].header, &Wanted::header) - kept_.begin();
    const Table& from = tables_.at(shares_times ? 0 : kept);
    Table& to = shares_times ? batches.table(0, wanted.size()) : batches.table(i, 1);
    to.times = from.times;
    to.columns[shares_times ? i : 0] = from.columns.at(shares_times ? kept : 0);
  }
  log = log_;
}

}  // namespace wattsplit::inline data
