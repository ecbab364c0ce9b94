#pragma once

#include <string>
#include <vector>

#include "data/inspect.h"
#include "data/power/counter.h"
#include "data/power/history.h"
#include "data/power/resample.h"
#include "data/power/trace.h"
#include "data/table/recording.h"

namespace wattsplit::inline data {

/// What a counter gained while its readings were missing.
struct GapGain : Stretch {
  double joules = 0;
};

/// Turns one channel's readings into watts, batch by batch: applies the unit, follows a counter, and drops spikes.
class Meter {
 public:
  struct Keeps {
    bool readings = true;
    bool energy = false;
    bool history = false;  ///< And the energy.
  };

  /// The source's settings outweigh what the channel says of itself; it must outlive the meter. `step` is the grid's,
  /// if that is known.
  Meter(const Source& source, const Channel& channel, std::optional<Seconds> step, Keeps keeps);

  /// True if the values are energy and look like a counter's. A column that hardly moves cannot show that itself, and
  /// goes by its neighbours.
  bool sees_counter(std::span<const double> values) const;
  /// Settles whether it is a counter. Call it with each batch's values, before `add`.
  void judge_trend(std::span<const double> values, bool beside_counter);
  bool is_counter() const { return counter_.has_value(); }
  /// `values` has one for each of the times.
  void add(Timing& timing, std::span<const double> values);

  /// Call it after the last batch.
  void finish() { history_.finish(); }

  const Channel& channel() const { return channel_; }
  Unit unit() const { return unit_; }
  /// False if it is read as W only because nothing says otherwise.
  bool states_unit() const { return source_->unit || channel_.unit; }
  /// Why the readings cannot be used as they are, if so.
  const std::optional<std::string>& fault() const { return fault_; }
  /// Fills in all but the header, the kind, the counts of rows and what is unsound.
  void report(ColumnReport& column) const;
  void add_notes(std::vector<std::string>& notes, std::vector<Unsound>& unsound) const;

  StepMeans means(const Grid& grid) const { return trace_.means(grid); }
  /// Frees their memory for the frame.
  void forget_readings() { trace_ = PowerTrace({}); }
  const History& history() const { return history_; }
  /// Of the readings, without a counter's gains during gaps.
  double joules() const { return joules_; }
  float highest_watts() const { return highest_watts_; }

  const std::vector<GapGain>& gap_gains() const { return gap_gains_; }
  /// Where a counter stood still and then caught up. Each is among the gap gains too.
  const Unsound& stalls() const { return stalls_; }
  /// From the end of an earlier file to the start of this one, if both are of one counter.
  std::optional<GapGain> gain_since(const Meter& earlier) const;

  /// True if most of the rows only repeat a coarser record's values.
  bool is_filled_forward() const;
  /// The usual one between rows; 0 if there was a single row.
  Seconds row_interval() const { return intervals_.winner(); }
  /// The usual one between new values, which is longer if the rows are filled forward.
  Seconds interval() const;
  /// True if the readings are further apart than `step`, and may not be held to fill the steps between them.
  /// `coarse_steps` is as in Demands.
  bool is_coarser_than(Seconds step, int coarse_steps) const;
  /// Says how far apart they are.
  std::string pace_text() const;

  /// The middles of the first and last readings. A reading belongs to the step that holds most of it.
  struct Span {
    Seconds first = 0;
    Seconds last = 0;
  };
  const std::optional<Span>& span() const { return span_; }

 private:
  void add_readings(Timing& timing, std::span<const double> values);
  void add_counter(const Timing& timing, std::span<const double> values);
  double limit_for(std::span<const float> watts);
  void drop_stalls(const Gains& gains, double limit, std::span<float> watts);
  void drop_spikes(std::span<const Run> runs, double limit, std::span<float> watts);
  void keep(const Timing& timing, std::span<const Run> runs, std::span<const float> watts);
  std::string place() const;
  std::string unit_text() const;

  const Source* source_;
  Channel channel_;
  Unit unit_;
  std::optional<bool> cumulative_;  ///< As the source or the format says.
  std::optional<Seconds> max_gap_;
  Seconds longest_hold_;
  Keeps keeps_;

  std::optional<Counter> counter_;
  PowerTrace trace_;
  History history_;
  IntervalVote intervals_;
  IntervalVote quickest_;
  std::optional<Span> span_;
  double joules_ = 0;
  float highest_watts_ = 0;
  std::vector<GapGain> gap_gains_;
  std::optional<Seconds> still_since_;  ///< The end of the counter's last gain.
  float highest_gain_watts_ = 0;
  Unsound stalls_{.cause = "stalled"};
  Unsound spiked_{.cause = "spike"};
  std::size_t spikes_ = 0;
  std::vector<Spike> first_spikes_;
  bool judged_ = false;
  bool climbs_without_unit_ = false;
  std::optional<std::string> fault_;
};

}  // namespace wattsplit::inline data
