#include "data/table/table_file.h"

#include <algorithm>
#include <cmath>

#include "data/frame.h"
#include "data/table/appender.h"
#include "data/table/rows.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr std::size_t kMaxFooterRows = 10;

/// One pass through a file.
class Pass {
 public:
  Pass(const TableFile& file, std::span<const Wanted> wanted, const Zone& default_zone, RowBatches& batches,
       ReadLog& log)
      : file_(file),
        wanted_(wanted),
        clock_(file.source.timezone ? file.source.timezone : file.stamp_zone, default_zone, file.standard_time),
        log_(log),
        values_(wanted.size(), kMissing) {
    if (!file.series_column) appenders_.emplace_back(batches, file.first_column, wanted.size());
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const std::optional<std::size_t> channel = file.find(wanted[i].header);
      const Cell* cell = cells_.emplace_back(channel ? &file.cells[*channel] : nullptr);
      if (file.series_column) appenders_.emplace_back(batches, i, 1);
      all_plain_ &= cell && cell->is_plain() && !wanted[i].missing && !wanted[i].may_hold_text;
      if (cell == nullptr) {
        note(fmt::format("it has no column {}, which the other files have", in_quotes(wanted[i].header)));
        continue;
      }
      if (!cell->decode) number_columns_.push_back(cell->column);
      if (file.series_column) fed_by_[cell->series].push_back(i);
      for (const std::string& series : cell->idle_during) fed_by_[series].push_back(i);
    }
  }

  void run() {
    const std::size_t rows_before = log_.rows;
    for (RowReader rows(file_.source, file_.layout, number_columns_); rows.next();) {
      if (file_.only && rows.cell(file_.only->column) != file_.only->text) continue;
      if (const Stamp* stamp = rows.stamp(); stamp && !is_total(rows)) {
        add_row(rows, *stamp);
      } else {
        add_footer_row(rows);
      }
    }
    if (log_.rows == rows_before && footer_rows_ > 0) throw InputError("{}", footer_fault_);
    if (footer_rows_ > 0) note(fmt::format("left out the last {} row(s), which have no time", footer_rows_));
    log_.used_default_zone |= clock_.used_default_zone();
    for (Appender& appender : appenders_) {
      appender.settle();
      appender.add_notes(file_.source.file.string(), "line", log_.notes);
    }
  }

 private:
  void note(std::string_view text) { log_.notes.push_back(fmt::format("{}: {}", file_.source.file.string(), text)); }

  /// A closing row may have summed the Unix times too.
  bool is_total(const RowReader& rows) const {
    const std::string_view first = rows.cell(0);
    return !first.empty() && is_letter(first[0]) && file_.layout.contents[0] != Content::text &&
           has_word(first, {"total", "sum", "average", "mean"});
  }

  void add_row(RowReader& rows, const Stamp& stamp) {
    if (footer_rows_ > 0) throw InputError("{}", footer_fault_);
    if (rows.width() > file_.layout.headers.size()) rows.check_width();
    ++log_.rows;
    log_.rounded_rows += stamp.rounded ? 1 : 0;
    if (!file_.series_column) {
      if (all_plain_) {
        std::ranges::transform(number_columns_, values_.begin(),
                               [&](std::size_t column) { return rows.number(column); });
      } else {
        for (std::size_t i = 0; i < cells_.size(); ++i) values_[i] = cells_[i] ? reading(rows, i) : kMissing;
      }
      append(appenders_[0], rows, stamp, values_);
    } else if (const auto fed = fed_by_.find(rows.cell(*file_.series_column)); fed != fed_by_.end()) {
      for (const std::size_t i : fed->second) {
        const double value = reading(rows, i) * (cells_[i]->series == fed->first ? 1 : 0);
        append(appenders_[i], rows, stamp, {&value, 1});
      }
    }
  }

  double reading(RowReader& rows, std::size_t i) const {
    const Cell& cell = *cells_[i];
    if (wanted_[i].may_hold_text && !is_number(rows.cell(cell.column))) return kMissing;
    const double number = cell.decode ? cell.decode(rows) : rows.number(cell.column);
    return number == cell.missing || number == wanted_[i].missing ? kMissing : number * cell.scale + cell.offset;
  }

  void append(Appender& appender, const RowReader& rows, const Stamp& stamp, std::span<const double> values) {
    const Seconds stated = stamp.clock - stamp.utc_offset.value_or(0);
    const ClockInstants instants = stamp.utc_offset ? ClockInstants{stated, stated} : clock_.instants_of(stamp.clock);
    // Some zones skip midnight itself, and a date alone then means the first instant of that day.
    if (instants.skipped && stamp.has_time_of_day) return check_skipped_row(rows, values);
    if (stamp.utc_offset) log_.add_offset({stated, *stamp.utc_offset});
    appender.append(instants, values, rows.line());
  }

  void check_skipped_row(const RowReader& rows, std::span<const double> values) const {
    // An empty row only pads out the hour that the clocks skip.
    if (std::ranges::all_of(values, [](double value) { return std::isnan(value); })) return;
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
    const bool meant_as_time = text.size() >= 2 && is_digit(text[0]) && text.find_first_of("-/:.") != text.npos;
    if (footer_rows_ > kMaxFooterRows || meant_as_time) throw InputError("{}", footer_fault_);
  }

  const TableFile& file_;
  std::span<const Wanted> wanted_;
  LocalClock clock_;
  ReadLog& log_;
  std::vector<const Cell*> cells_;  ///< For each wanted channel; null if this file lacks it.
  std::vector<double> values_;      ///< Each one's reading in the current row.
  std::vector<std::size_t> number_columns_;
  bool all_plain_ = true;            ///< Every reading is just the number in its cell.
  std::vector<Appender> appenders_;  ///< One for all the channels or, in the long form, one for each.
  std::map<std::string, std::vector<std::size_t>, std::less<>> fed_by_;  ///< The wanted channels, by series.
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
  // As in "Date/time UTC".
  const std::string time_header = spaced_words(layout.headers[layout.clock_column.value_or(layout.time_column)]);
  if (time_header.ends_with(" utc ") || time_header.ends_with(" gmt ")) stamp_zone = "UTC";
}

void TableFile::hold_in_memory() {
  if (source.lines) return;
  if (std::optional<std::string> whole = read_whole(source.file, room)) {
    text_ = std::make_shared<const std::string>(std::move(*whole));
    source.lines = Lines{*text_};
  }
}

void TableFile::read(std::span<const Wanted> wanted, const Zone& default_zone, RowBatches& batches,
                     ReadLog& log) const {
  Pass(*this, wanted, default_zone, batches, log).run();
}

}  // namespace wattsplit::inline data
