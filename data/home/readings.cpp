#include "data/home/readings.h"

#include <algorithm>
#include <cmath>
#include <utility>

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
  void add(const Batch& batch) {
    Timing timing(batch.times, batch.count, options_.step.value_or(1));
    add_times(batch, timing);
    const auto readings_of = [&](std::size_t column) -> auto& { return result_.channels[batch.first_column + column]; };
    bool has_counter = false;
    for (std::size_t i = 0; i < batch.columns.size(); ++i) {
      has_counter = has_counter || (readings_of(i).meter && readings_of(i).meter->sees_counter(batch.columns[i]));
    }
    for (std::size_t i = 0; i < batch.columns.size(); ++i) {
      ChannelReadings& readings = readings_of(i);
      const std::span<const double> values = batch.columns[i].first(batch.count);
      readings.missing += std::ranges::count_if(values, [](double value) { return std::isnan(value); });
      readings.rows += values.size();
      if (readings.meter) {
        readings.meter->add(timing, batch.columns[i], has_counter);
        continue;
      }
      readings.gauge->add(batch.times, values, timing.duration());
      if (readings.gauge->series().size() > kMaxGridRows)
        throw InputError("{}: past the limit of {} weather readings", source_.file.string(), kMaxGridRows);
    }
  }

  void add_times(const Batch& batch, Timing& timing) {
    Inspection& summary = result_.summary;
    summary.first = times_ == 0 ? batch.times[0] : std::min(summary.first, batch.times[0]);
    summary.last = times_ == 0 ? batch.times.back() : std::max(summary.last, batch.times.back());
    times_ += batch.count;
    shortest_interval_ = std::min(shortest_interval_, timing.interval());
    if (!options_.find_gaps || batch.first_column > timed_column_ || timing.interval() == 0) return;
    if (std::exchange(timed_column_, batch.first_column) != batch.first_column) {
      summary = {.first = summary.first, .last = summary.last};
      intervals_ = {};
    }
    intervals_.add(timing.interval(), batch.count);
    summary.step = intervals_.winner();
    const std::optional<Seconds> max_gap =
        source_.max_gap ? source_.max_gap : result_.channels[timed_column_].channel.max_gap;
    std::size_t next = 0;
    for (const Run& run : timing.runs(max_gap)) {
      next += run.count;
      if (next < batch.times.size() && run.end() < batch.times[next])
        add_gap({run.end(), batch.times[next] - run.end()});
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
        catalogue_.recordings()[0]->format != "table" && std::ranges::none_of(result_.channels, is_power);
    // The hour that happens twice clashes with itself if the file is read in the wrong zone.
    const bool are_many = clashes.count >= 5 && (10 * clashes.count > times_ || clashes.longest > 3 * kHour);
    if (are_many && !known_weather) {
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
