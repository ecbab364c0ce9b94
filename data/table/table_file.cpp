#include "data/table/table_file.h"

#include <algorithm>
#include <cmath>

#include "data/frame.h"
#include "data/table/appender.h"
#include "data/table/rows.h"
#include "data/table/text.h"
#include "data/table/words.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr std::size_t kMaxFooterRows = 10;
/// A shorter file is read before other threads could help.
constexpr std::size_t kRowsBeforeFastLane = 20'000;

/// One pass through a file.
class Pass {
 public:
  Pass(const TableFile& file, std::span<const Wanted> wanted, const Zone& default_zone, RowBatches& batches,
       ReadLog& log)
      : file_(file),
        wanted_(wanted),
        clock_(file.stated_zone(default_zone), default_zone, file.standard_time),
        wall_clock_(file.local_zone, default_zone),
        stamps_end_(file.source.stamps.value_or(file.layout.stamps.value_or(Stamps::start)) == Stamps::end),
        is_long_(!file.series_columns.empty()),
        log_(log),
        values_(wanted.size(), kMissing) {
    if (!is_long_) appenders_.emplace_back(batches, file.first_column, wanted.size());
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const std::optional<std::size_t> channel = file.find(wanted[i].header);
      const Cell* cell = cells_.emplace_back(channel ? &file.cells[*channel] : nullptr);
      if (is_long_) appenders_.emplace_back(batches, i, 1);
      all_plain_ &= cell && cell->is_plain() && !wanted[i].missing && !wanted[i].may_hold_text;
      if (cell == nullptr) {
        note(fmt::format("it has no column {}, which the other files have", in_quotes(wanted[i].header)));
        continue;
      }
      if (!cell->decode || cell->holds_number) number_columns_.push_back(cell->column);
      for (const std::string& series : cell->series) fed_by_[series].push_back(i);
      for (const std::string& series : cell->idle_during) fed_by_[series].push_back(i);
    }
  }

  void run() {
    const std::size_t rows_before = log_.rows;
    for (RowReader rows(file_.source, file_.layout, number_columns_); rows.next();) {
      if (file_.only && rows.cell(file_.only->column) != file_.only->text) continue;
      if (rows.follows_header()) footer_rows_ = 0;  // They were the title of the next block.
      const Stamp* stamp = rows.stamp();
      if (stamp == nullptr || is_total(rows)) {
        add_footer_row(rows);
      } else {
        add_row(rows, file_.layout.period_column ? start_of_period(rows, *stamp) : *stamp);
        if (--rows_to_fast_lane_ == 0) try_fast_lane(rows);
      }
    }
    if (log_.rows == rows_before && footer_rows_ > 0) throw InputError("{}", footer_fault_);
    if (footer_rows_ > 0) note(fmt::format("left out the last {} row(s), which have no time", footer_rows_));
    if (distrusted_ > 0)
      note(fmt::format("took {} row(s) as missing, which it marks as faulty or imputed", distrusted_));
    log_.used_default_zone |= clock_.used_default_zone();
    for (Appender& appender : appenders_) {
      appender.settle();
      appender.add_notes(file_.source.file.string(), "line", log_.notes);
    }
  }

 private:
  void note(std::string_view text) { log_.notes.push_back(fmt::format("{}: {}", file_.source.file.string(), text)); }

  /// Each try that soon meets a row which is not plain doubles the wait for the next.
  void try_fast_lane(RowReader& rows) {
    if (!all_plain_ || is_long_ || file_.only || file_.is_distrusted || file_.source.wall_clock_from || values_.empty())
      return;
    const std::size_t count = rows.read_plain([&](const PlainRows& plain) { return add_plain_rows(plain); });
    rows_to_fast_lane_ = wait_ = count > kRowsBeforeFastLane ? kRowsBeforeFastLane / 16 : 2 * wait_;
  }

  /// Takes them up to the first whose time the clocks skip or repeat.
  std::size_t add_plain_rows(const PlainRows& plain) {
    std::size_t count = 0;
    for (Seconds& time : plain.clocks) {
      const ClockInstants instants = plain.utc_offset
                                         ? ClockInstants{time - *plain.utc_offset, time - *plain.utc_offset}
                                         : clock_.instants_of(time);
      if (instants.skipped || instants.later != instants.earlier) break;
      time = instants.earlier;
      ++count;
    }
    if (count == 0) return 0;
    log_.rows += count;
    last_was_zero_ = plain.columns[0][count - 1] == 0;
    for (const std::size_t row : {std::size_t{0}, count - 1}) {
      if (plain.utc_offset) log_.add_offset({plain.clocks[row], *plain.utc_offset});
    }
    appenders_[0].append_all(plain.clocks.first(count), plain.columns, plain.first_line);
    return count;
  }

  /// A closing row may have summed the Unix times too.
  bool is_total(const RowReader& rows) const {
    const std::string_view first = rows.cell(0);
    return !first.empty() && is_letter(first[0]) && file_.layout.time_column != 0 &&
           file_.layout.contents[0] != Content::text && mentions(first, Topic::total);
  }

  Stamp start_of_period(const RowReader& rows, const Stamp& date) {
    const Periods& periods = file_.periods;
    const std::string_view cell = rows.cell(*file_.layout.period_column);
    const std::optional<int> number = parse_period(cell);
    if (!number) throw InputError("{}: {} is not the number of an hour or a period", rows.place(), in_quotes(cell));
    const Seconds since_midnight = (*number - periods.first) * periods.length;
    if (!periods.counted_days.contains(floor_div(date.clock, kDay)))
      return {.clock = date.clock + since_midnight, .has_time_of_day = true};
    const Seconds next_midnight = clock_.instants_of(date.clock + kDay).earlier;
    const Seconds time = clock_.instants_of(date.clock).earlier + since_midnight;
    if (time >= next_midnight) {
      throw InputError("{}: in {}, {} has no hour or period {}; {}", rows.place(), clock_.zone().name(),
                       in_quotes(rows.time_text()), *number,
                       file_.source.advice("timezone", "ZONE, the one whose clocks went back on that day"));
    }
    const Seconds offset = clock_.zone().offset_at(time);
    return {.clock = time + offset, .utc_offset = offset, .has_time_of_day = true};
  }

  void add_row(RowReader& rows, const Stamp& stamp) {
    if (footer_rows_ > 0) throw InputError("{}", footer_fault_);
    if (rows.width() > file_.layout.headers.size()) rows.check_width();
    ++log_.rows;
    log_.rounded_rows += stamp.rounded ? 1 : 0;
    if (!is_long_) {
      if (file_.is_distrusted && file_.is_distrusted(rows)) {
        ++distrusted_;
        std::ranges::fill(values_, kMissing);
      } else if (all_plain_) {
        std::ranges::transform(number_columns_, values_.begin(),
                               [&](std::size_t column) { return rows.number(column); });
      } else {
        for (std::size_t i = 0; i < cells_.size(); ++i) values_[i] = cells_[i] ? reading(rows, i) : kMissing;
      }
      append(appenders_[0], rows, stamp, values_);
    } else if (const auto fed = fed_by_.find(rows.joined(file_.series_columns)); fed != fed_by_.end()) {
      for (const std::size_t i : fed->second) {
        const double value = reading(rows, i) * static_cast<double>(std::ranges::count(cells_[i]->series, fed->first));
        append(appenders_[i], rows, stamp, {&value, 1});
      }
    }
  }

  double reading(RowReader& rows, std::size_t i) const {
    const Cell& cell = *cells_[i];
    if (wanted_[i].may_hold_text && !cell.decode && !is_number(rows.cell(cell.column))) return kMissing;
    const double number = cell.decode ? cell.decode(rows) : rows.number(cell.column);
    return number == cell.missing || number == wanted_[i].missing ? kMissing : number * cell.scale + cell.offset;
  }

  void append(Appender& appender, const RowReader& rows, const Stamp& stamp, std::span<const double> values) {
    const Seconds stated = stamp.clock - stamp.utc_offset.value_or(0);
    if (file_.source.wall_clock_from && stamp.clock >= *file_.source.wall_clock_from * kDay) {
      const ClockInstants by_wall = wall_clock_.instants_of(stamp.clock);
      if (!by_wall.skipped) appender.append(by_wall, values, rows.line());
      return;
    }
    ClockInstants instants = stamp.utc_offset ? ClockInstants{stated, stated} : clock_.instants_of(stamp.clock);
    // The last interval before the clocks go forward may end at 02:00, which they never show.
    if (instants.skipped && stamps_end_) {
      const ClockInstants before = clock_.instants_of(stamp.clock - 1);
      if (!before.skipped) instants = {before.earlier + 1, before.earlier + 1};
    }
    // Some zones skip midnight itself, and a date alone then means the first instant of that day.
    if (instants.skipped && stamp.has_time_of_day) return check_skipped_row(rows, values);
    last_was_zero_ = values[0] == 0;
    if (stamp.utc_offset && !file_.layout.period_column) log_.add_offset({stated, *stamp.utc_offset});
    appender.append(instants, values, rows.line());
  }

  void check_skipped_row(const RowReader& rows, std::span<const double> values) const {
    // An empty row only pads out the hour that the clocks skip, and so does a sudden row of zeros.
    const auto pads = [&](double value) {
      return std::isnan(value) || (value == 0 && !last_was_zero_) || (value == 0 && is_long_);
    };
    if (std::ranges::all_of(values, pads)) return;
    throw clock_.skipped(file_.source, rows.place(), rows.time_text());
  }

  /// A row without a time is a fault, unless it is one of a few closing rows such as "Total".
  void add_footer_row(const RowReader& rows) {
    const std::string_view text = rows.time_text();
    if (footer_rows_++ == 0) {
      footer_fault_ =
          fmt::format("{}: {} under {} is not a time from {} to {}; write it like 2024-03-31 13:30:00, or {}",
                      rows.place(), in_quotes(text), in_quotes(file_.layout.headers[file_.layout.time_column]),
                      kFirstYear, kLastYear, file_.source.advice("time", "HEADER, for the column with the times"));
    }
    if (mentions(text, Topic::time) && rows.width() == file_.layout.headers.size() &&
        !is_number(rows.cell(rows.width() - 1)) && !rows.cell(rows.width() - 1).empty())
      footer_fault_ = fmt::format("{}: another table starts here, with other headers; save each in a file of its own",
                                  rows.place());
    const bool meant_as_time = text.size() >= 2 && is_digit(text[0]) && text.find_first_of("-/:.") != text.npos;
    if (footer_rows_ > kMaxFooterRows || meant_as_time) throw InputError("{}", footer_fault_);
  }

  const TableFile& file_;
  std::span<const Wanted> wanted_;
  LocalClock clock_;
  LocalClock wall_clock_;
  bool stamps_end_;
  bool is_long_;
  ReadLog& log_;
  std::vector<const Cell*> cells_;  ///< For each wanted channel; null if this file lacks it.
  std::vector<double> values_;      ///< Each one's reading in the current row.
  std::vector<std::size_t> number_columns_;
  bool all_plain_ = true;            ///< Every reading is just the number in its cell.
  std::vector<Appender> appenders_;  ///< One for all the channels or, in the long form, one for each.
  std::map<std::string, std::vector<std::size_t>, std::less<>> fed_by_;  ///< The wanted channels, by series.
  bool last_was_zero_ = false;
  std::size_t wait_ = kRowsBeforeFastLane;
  std::size_t rows_to_fast_lane_ = kRowsBeforeFastLane;
  std::size_t distrusted_ = 0;
  std::size_t footer_rows_ = 0;
  std::string footer_fault_;
};

}  // namespace

TableFile::TableFile(Source file_source, Layout file_layout)
    : source(std::move(file_source)), layout(std::move(file_layout)) {
  place = fmt::format("{}, line {}", source.file.string(), layout.header_line);
  shares_times = true;
  for (std::size_t column = 0; column < layout.headers.size(); ++column) {
    const std::string& header = layout.headers[column];
    const Content content = layout.contents[column];
    const bool holds_time = column == layout.time_column || column == layout.clock_column;
    cells.push_back({.column = column});
    Channel& channel = channels.emplace_back(channel_for_header(header, layout.units[column]));
    channel.listed = content <= Content::numbers && !holds_time && !header.empty();
    channel.doubtful = content == Content::nothing;
  }
}

std::optional<std::string> TableFile::stated_zone(const Zone& default_zone) const {
  if (source.timezone || stamp_zone) return source.timezone ? source.timezone : stamp_zone;
  return default_zone.name() == "UTC" ? usual_zone : std::nullopt;
}

void TableFile::hold(std::shared_ptr<const std::string> text) {
  text_ = std::move(text);
  source.lines = Lines{*text_};
}

void TableFile::hold_in_memory(std::size_t most) {
  if (source.lines) return;
  if (std::optional<std::string> whole = read_whole(source.file, std::min(most, room)))
    hold(std::make_shared<const std::string>(std::move(*whole)));
}

void TableFile::read(std::span<const Wanted> wanted, const Zone& default_zone, RowBatches& batches,
                     ReadLog& log) const {
  Pass(*this, wanted, default_zone, batches, log).run();
}

}  // namespace wattsplit::inline data
