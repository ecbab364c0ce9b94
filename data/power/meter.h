#pragma once

#include <string>
#include <vector>

#include "data/inspect.h"
#include "data/power/counter.h"
#include "data/power/resample.h"
#include "data/power/trace.h"
#include "data/table/recording.h"

namespace wattsplit::inline data {

/// Turns one channel's readings into watts, batch by batch: applies the unit, follows a counter, and drops spikes.
class Meter {
 public:
  /// The source's settings outweigh what the channel says of itself. `step` is the grid's, if that is known.
  /// With `totals_only`, no trace is kept.
  Meter(const Source& source, const Channel& channel, std::optional<Seconds> step, bool totals_only);

  /// True if the values are energy and look like a counter's. A column that hardly moves cannot show that itself, and
  /// goes by its neighbours.
  bool sees_counter(std::span<const double> values) const;
  /// `values` has one for each of the times.
  void add(Timing& timing, std::span<const double> values, bool beside_counter);

  /// Why the readings cannot be used as they are, if so.
  const std::optional<std::string>& fault() const { return fault_; }
  /// Fills in all but the header, the kind and the counts of rows.
  void report(ColumnReport& column) const;
  void add_notes(std::vector<std::string>& notes) const;

  /// Can be called once.
  StepMeans take_means(const Grid& grid) { return std::move(trace_).means(grid); }
  /// The usual one; 0 if there was a single row.
  Seconds interval() const { return intervals_.winner(); }
  /// True if the readings are further apart than `step`, and may not be held to fill the steps between them.
  bool is_coarser_than(Seconds step) const;

  /// The middles of the first and last readings. A reading belongs to the step that holds most of it.
  struct Span {
    Seconds first = 0;
    Seconds last = 0;
  };
  const std::optional<Span>& span() const { return span_; }

 private:
  void judge_shape(std::span<const double> values, bool beside_counter);
  void add_readings(Timing& timing, std::span<const double> values);
  void add_counter(const Timing& timing, std::span<const double> values);
  void drop_spikes(std::span<const Seconds> times, std::span<float> watts);
  void drop_coarse_stretches(std::span<const Run> runs, std::span<float> watts);
  void keep(const Timing& timing, std::span<const Run> runs, std::span<float> watts);
  std::string unit_text() const;

  std::string file_;
  Channel channel_;
  std::optional<Unit> given_unit_;  ///< The source's.
  Unit unit_;
  std::optional<bool> cumulative_;  ///< As the source or the format says.
  std::optional<Seconds> max_gap_;
  std::optional<double> max_watts_;
  Seconds longest_hold_;
  std::optional<Seconds> too_coarse_;
  bool totals_only_;

  std::optional<Counter> counter_;
  PowerTrace trace_;
  IntervalVote intervals_;
  std::optional<Span> span_;
  double joules_ = 0;
  double joules_in_gaps_ = 0;
  Seconds coarse_seconds_ = 0;
  std::size_t spikes_ = 0;
  std::vector<Spike> first_spikes_;
  bool judged_ = false;
  bool climbs_without_unit_ = false;
  std::optional<std::string> fault_;
};

}  // namespace wattsplit::inline data
