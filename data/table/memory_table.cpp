#include "data/table/memory_table.h"

#include <algorithm>
#include <cmath>

#include "data/frame.h"
#include "data/table/appender.h"

namespace wattsplit::inline data {
namespace {

bool all_missing(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::isnan(value); });
}

class MemoryRecording : public Recording {
 public:
  explicit MemoryRecording(const Source& source) : source_(source), table_(source.memory) {
    place = source.file.string();
    shares_times = true;
    for (const std::string& header : table_->headers) channels.push_back(channel_for_header(header));
    for (const auto& [column, fault] : table_->faults)
      channels.at(column).listed = !all_missing(table_->columns[column]);
  }

  void read(std::span<const Wanted> wanted, const Zone& default_zone, RowBatches& batches,
            ReadLog& log) const override {
    std::vector<const double*> columns;
    for (const Wanted& one : wanted) {
      const std::size_t column = *find(one.header);
      if (const auto fault = table_->faults.find(column); fault != table_->faults.end())
        throw InputError("{}: {}: {}", place, in_quotes(one.header), fault->second);
      columns.push_back(table_->columns[column].data());
    }
    std::vector<double> values(wanted.size());
    LocalClock clock(source_.timezone, default_zone);
    Appender appender(batches, 0, wanted.size());
    for (std::size_t row = 0; row < table_->stamps.size(); ++row) {
      for (std::size_t i = 0; i < wanted.size(); ++i) {
        const double value = columns[i][row];
        values[i] = value == wanted[i].missing || std::isinf(value) ? kMissing : value;
      }
      const Seconds time = time_of(row, log);
      const ClockInstants instants = table_->local ? clock.instants_of(time) : ClockInstants{time, time};
      // As in a file, a date alone means its day's first instant, and an empty row only pads out the skipped hour.
      if (!instants.skipped || time % kDay == 0) {
        if (!table_->local) log.add_offset({time, table_->utc_offset});
        appender.append(instants, values, row);
      } else if (!all_missing(values)) {
        const std::string text = format_time(time);
        throw clock.skipped(source_, place_of(row), std::string_view(text).substr(0, text.find('Z')));
      }
    }
    appender.settle();
    log.rows += table_->stamps.size();
    log.used_default_zone |= clock.used_default_zone();
    appender.add_notes(place, "row", log.notes);
  }

 private:
  std::string place_of(std::size_t row) const { return fmt::format("{}, row {}", place, row); }

  /// To the nearest second.
  Seconds time_of(std::size_t row, ReadLog& log) const {
    const std::int64_t stamp = table_->stamps[row], ticks = table_->ticks_per_second;
    const std::int64_t fraction = stamp % ticks < 0 ? stamp % ticks + ticks : stamp % ticks;
    const Seconds time = floor_div(stamp, ticks) + (2 * fraction >= ticks ? 1 : 0);
    if (time < earliest_ || time >= kEndOfLastYear)
      throw InputError("{}: it has no time from {} to {}", place_of(row), kFirstYear, kLastYear);
    log.rounded_rows += fraction != 0 ? 1 : 0;
    return time;
  }

  Source source_;
  std::shared_ptr<const MemoryTable> table_;
  Seconds earliest_ = *day_of({kFirstYear, 1, 1}) * kDay;
};

}  // namespace

std::unique_ptr<Recording> open_memory_table(const Source& source) { return std::make_unique<MemoryRecording>(source); }

}  // namespace wattsplit::inline data
