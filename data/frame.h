#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "data/time/time.h"
#include "data/time/zone.h"
#include "data/unsound.h"
#include "data/weather/temperature.h"

namespace wattsplit::inline data {

/// One value a row, NaN where there is no reading.
using Column = std::vector<float>;
inline constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();

inline constexpr std::size_t kMaxGridRows = 40'000'000;
inline constexpr Day kMaxGridDays = 30 * 366;

/// Equal steps over whole days. Days run midnight to midnight in standard time, so all have the same length.
struct Grid {
  Seconds step = kHour;    ///< Divides a day.
  Seconds utc_offset = 0;  ///< Of standard time.
  Day first_day = 0;
  std::size_t days = 0;

  std::size_t steps_per_day() const { return kDay / step; }
  std::size_t rows() const { return days * steps_per_day(); }
  /// Row 0's number among all steps since 1970-01-01 00:00 standard time. It does not depend on where a file starts.
  std::int64_t first_step() const { return first_day * (kDay / step); }
  /// The start of a row's interval.
  Seconds time(std::size_t row) const { return first_day * kDay - utc_offset + static_cast<Seconds>(row) * step; }
  Day day(std::size_t row) const { return first_day + static_cast<Day>(row / steps_per_day()); }

  /// The row that holds `instant`, clamped to 0 .. rows().
  std::size_t row_at(Seconds instant) const {
    return std::clamp<std::int64_t>((instant - time(0)) / step, 0, static_cast<std::int64_t>(rows()));
  }
  /// A day's first row, clamped likewise: the days a to b are the rows from first_row_of(a) up to first_row_of(b + 1).
  std::size_t first_row_of(Day date) const { return row_at(date * kDay - utc_offset); }

  /// Calls visit(row, seconds) for each row that shares some time with the interval [begin, end).
  template <class Visit>
  void for_each_overlap(Seconds begin, Seconds end, Visit visit) const {
    const Seconds stop = std::min(end, time(rows()));
    for (std::size_t row = row_at(begin); time(row) < stop && begin < stop; ++row) {
      visit(row, std::min(stop, time(row + 1)) - std::max(begin, time(row)));
    }
  }
};

/// The grid over the days `first` to `last`, both included. Throws InputError if the step does not divide a day, or if
/// the grid would be empty or past the limits above.
Grid make_grid(Seconds step, Seconds utc_offset, Day first, Day last);

/// What a counter gained across gaps, beyond what the steps show: it is known how much was used, but not when.
struct Unplaced {
  double kwh = 0;
  bool runs_backwards = false;  ///< A net meter that exported more than it took.
};
/// By each gap's last row.
using UnplacedEnergy = std::map<std::size_t, Unplaced>;

struct Metered {
  Column watts;
  UnplacedEnergy unplaced;
};

/// What passed the grid's meter.
struct GridFlows {
  Metered in;   ///< Below 0 while a net meter exports.
  Metered out;  ///< Empty without a register for exports.
};

struct WeatherFacts {
  Seconds interval = 0;  ///< Of its readings.
  std::optional<Thermometer> thermometer;
};

/// A home's series on one grid: power in mean watts, weather in its file's units or, from a known service,
/// in °C, m/s and mm.
struct Frame {
  Grid grid;
  Zone zone;
  std::string clock_zone;                              ///< In which the meter's stamps were read, if they carry none.
  std::map<std::string, Column, std::less<>> columns;  ///< Each has grid.rows() values.

  /// The rows [span_begin, span_end) reach from the first power reading to the last. The rest only fill out the days.
  std::size_t span_begin = 0;
  std::size_t span_end = 0;

  /// What the user should know about how the files were read, a sentence each.
  std::vector<std::string> notes;
  std::vector<Unsound> unsound;  ///< What was taken as missing. Each has its note among those.

  UnplacedEnergy unplaced;              ///< Of the mains.
  std::optional<GridFlows> grid_flows;  ///< Where that is not the mains itself.
  bool found_exports = false;  ///< They were found beside the mains, and taken off it. See Home::uses_outflows.
  Column produced;  ///< By the home, where the mains is net of that and the file has it too. Otherwise empty.
  std::map<std::string, WeatherFacts> weather;
  bool counts_coarsely = false;  ///< The mains moves in units so large that it mostly reads 0.
  bool states_units = true;      ///< Each power column's unit was stated or given.

  /// For each row, or else empty: an input that a model needs has no reading for long around it.
  std::vector<bool> lacks_inputs;

  // Of a stream, as in Judgement:
  std::optional<Seconds> undecided_from;
  std::string suspicion;

  bool lacks_inputs_at(std::size_t row) const { return !lacks_inputs.empty() && lacks_inputs[row]; }
  bool has(std::string_view name) const { return columns.contains(name); }
  /// Throws InputError, with the nearest name, if there is no such column.
  const Column& column(std::string_view name) const;
};

}  // namespace wattsplit::inline data
