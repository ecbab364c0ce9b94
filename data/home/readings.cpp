#include "data/home/readings.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "data/home/intervals.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

constexpr std::size_t kGapsShown = 5;

/// Hands each batch's columns to their meters, and keeps count.
class Gatherer {
 public:
  Gatherer(const Catalogue& catalogue, const std::vector<ChannelRequest>& requests, const ReadOptions& options)
      : source_(*requests[0].source), catalogue_(catalogue), options_(options) {
    for (const ChannelRequest& request : requests) {
      const Channel& channel = catalogue.channels()[request.channel];
      wanted_.push_back({channel.header, request.missing, request.unasked && channel.doubtful});
      ChannelReadings& readings = result_.channels.emplace_back(ChannelReadings{channel});
      if (request.quantity == Quantity::power) {
        readings.meter.emplace(*request.source, channel, options.step,
                               Meter::Keeps{!request.totals_only, request.unasked, request.may_be_mains});
      } else {
        readings.gauge.emplace(source_.file.string(), channel, request.name, request.totals_only);
      }
    }
  }

  SourceReadings read(bool streaming) && {
    RowBatches batches(source_.file.string(), streaming, [this](const Batch& batch) { add(batch); });
    ReadLog log;
    for (const auto& recording : catalogue_.recordings()) recording->read(wanted_, options_.default_zone, batches, log);
    batches.finish();
    result_.summary.rows = times_ == 0 ? 0 : log.rows;
    result_.summary.notes = std::move(log.notes);
    if (result_.summary.stamps_end && !source_.stamps) {
      result_.summary.notes.push_back(
          fmt::format("{}: its times end their intervals, so each reading is moved to its start; {} overrides that",
                      source_.file.string(), source_.setting("stamps")));
    }
    result_.used_default_zone = log.used_default_zone;
    result_.offsets = std::move(log.offsets);
    // A meter that is read several times a second has many rows to a time, and their mean is all that is wanted.
    const bool within_seconds = 2 * log.rounded_rows > log.rows && shortest_interval_ == 1;
    if (!within_seconds) judge_clashes(batches.clashes);
    for (ChannelReadings& readings : result_.channels)
      readings.meter ? readings.meter->finish() : readings.gauge->finish();
    return std::move(result_);
  }

 private:
  bool stamps_end(const ChannelReadings& readings) const {
    const bool ends = source_.stamps ? source_.stamps == Stamps::end : readings.channel.stamps_end;
    return ends && readings.meter && !readings.meter->is_counter();
  }

  /// Gives each of the batch's meters its readings, with the times at which they start.
  void feed_meters(const Batch& batch, Timing& stamped, std::span<ChannelReadings> columns) {
    const Seconds lone = options_.step.value_or(1);
    std::optional<Seconds>& previous = last_stamps_[batch.first_column];
    const bool is_first = !previous,
               any_ends = std::ranges::any_of(columns, [&](const auto& column) { return stamps_end(column); });
    const std::vector<Seconds> starts = any_ends ? starts_of_intervals(batch.times, previous) : std::vector<Seconds>();
    previous = batch.times[batch.count - 1];
    Timing started(starts, batch.count, lone);
    const auto counts = [](const ChannelReadings& column) { return column.meter && column.meter->is_counter(); };
    bool is_timed = false;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      std::optional<Meter>& meter = columns[i].meter;
      if (!meter) continue;
      if (!is_first || !columns[i].channel.hourly_statistics || !meter->is_counter() || source_.stamps) {
        meter->add(stamps_end(columns[i]) ? started : stamped, batch.columns[i]);
        continue;
      }
      std::vector<Seconds> times(batch.times.begin(), batch.times.end());
      std::vector<double> values(batch.columns[i].begin(), batch.columns[i].end());
      move_statistics_to_their_ends(times, values);
      Timing moved(times, batch.count, lone);
      meter->add(moved, values);
      if (!std::exchange(is_timed, true)) add_times(batch.first_column, moved);
    }
    result_.summary.stamps_end |= any_ends;
    if (!is_timed) add_times(batch.first_column, any_ends && std::ranges::none_of(columns, counts) ? started : stamped);
  }

  void add(const Batch& batch) {
    Timing timing(batch.times, batch.count, options_.step.value_or(1));
    const std::span<ChannelReadings> columns =
        std::span(result_.channels).subspan(batch.first_column, batch.columns.size());
    bool has_counter = false;
    for (std::size_t i = 0; i < columns.size(); ++i)
      has_counter = has_counter || (columns[i].meter && columns[i].meter->sees_counter(batch.columns[i]));
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].meter) columns[i].meter->judge_trend(batch.columns[i], has_counter);
    }
    feed_meters(batch, timing, columns);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      ChannelReadings& readings = columns[i];
      const std::span<const double> values = batch.columns[i].first(batch.count);
      readings.missing += std::ranges::count_if(values, [](double value) { return std::isnan(value); });
      readings.rows += values.size();
      if (readings.meter) continue;
      readings.gauge->add(batch.times, values, timing.duration());
      if (readings.gauge->series().size() > kMaxGridRows)
        throw InputError("{}: past the limit of {} weather readings", source_.file.string(), kMaxGridRows);
    }
  }

  void add_times(std::size_t first_column, Timing& timing) {
    const std::span<const Seconds> times = timing.times();
    Inspection& summary = result_.summary;
    summary.first = times_ == 0 ? times[0] : std::min(summary.first, times[0]);
    summary.last = times_ == 0 ? times.back() : std::max(summary.last, times.back());
    times_ += timing.count();
    shortest_interval_ = std::min(shortest_interval_, timing.interval());
    if (!options_.find_gaps || first_column > timed_column_ || timing.interval() == 0) return;
    if (std::exchange(timed_column_, first_column) != first_column) {
      summary = {.first = summary.first, .last = summary.last, .stamps_end = summary.stamps_end};
      intervals_ = {};
    }
    intervals_.add(timing.interval(), timing.count());
    summary.step = intervals_.winner();
    const std::optional<Seconds> max_gap =
        source_.max_gap ? source_.max_gap : result_.channels[timed_column_].channel.max_gap;
    std::size_t next = 0;
    for (const Run& run : timing.runs(max_gap)) {
      next += run.count;
      if (next < times.size() && run.end() < times[next]) add_gap({run.end(), times[next] - run.end()});
    }
  }

  void add_gap(Gap gap) {
    std::vector<Gap>& longest = result_.summary.longest_gaps;
    ++result_.summary.gaps;
    result_.summary.gap_seconds += gap.length;
    longest.insert(std::ranges::upper_bound(longest, gap.length, std::greater(), &Gap::length), gap);
    if (longest.size() > kGapsShown) longest.pop_back();
  }

  /// A few are a logger's hiccups. Many mean that several meters, or several times, are being taken for one.
  void judge_clashes(const Clashes& clashes) {
    if (clashes.count == 0) return;
    const std::string finding = fmt::format("{}: {} time(s), from {} on, have rows with different readings",
                                            source_.file.string(), clashes.count, format_time(clashes.first));
    const auto is_power = [](const ChannelReadings& readings) { return readings.meter.has_value(); };
    const bool known_weather =
        !catalogue_.recordings()[0]->format.starts_with("table") && std::ranges::none_of(result_.channels, is_power);
    // The hour that happens twice clashes with itself if the file is read in the wrong zone.
    const bool are_many = clashes.count >= 5 && (10 * clashes.count > times_ || clashes.longest > 3 * kHour);
    const bool are_all = clashes.count == times_ && result_.summary.rows >= kSteadyRun * times_ && times_ > 0;
    if ((are_many || are_all) && !known_weather) {
      throw InputError(
          "{}; give each meter a column of its own, and check that the times have not lost their hours or seconds",
          finding);
    }
    result_.summary.notes.push_back(finding + "; took their mean");
  }

  const Source& source_;
  const Catalogue& catalogue_;
  const ReadOptions& options_;
  std::vector<Wanted> wanted_;                                          ///< For each request.
  std::size_t times_ = 0;                                               ///< Rows so far, not counting repeats.
  std::size_t timed_column_ = std::numeric_limits<std::size_t>::max();  ///< Whose step and gaps the summary shows.
  IntervalVote intervals_;                                              ///< Of that column.
  std::map<std::size_t, std::optional<Seconds>> last_stamps_;           ///< Of each table.
  Seconds shortest_interval_ = kDay;
  SourceReadings result_;
};

}  // namespace

SourceReadings read_source(const Catalogue& catalogue, const std::vector<ChannelRequest>& requests,
                           const ReadOptions& options) {
  try {
    return Gatherer(catalogue, requests, options).read(true);
  } catch (const OutOfOrder&) {
    return Gatherer(catalogue, requests, options).read(false);
  }
}

std::string MeterSum::place() const {
  std::string text = source->file.string() + ": ";
  for (const Addend& addend : addends) {
    if (&addend != addends.data()) text += addend.sign > 0 ? " + " : " - ";
    text += in_quotes(addend.meter->channel().header);
  }
  return text;
}

Seconds MeterSum::interval() const {
  Seconds longest = 0;
  for (const Addend& addend : addends) longest = std::max(longest, addend.meter->interval());
  return longest;
}

std::string note_on_utc(const Source& source) {
  return fmt::format("{}: its times name no zone, so they are read as UTC", source.file.string());
}

}  // namespace wattsplit::inline data
