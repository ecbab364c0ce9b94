#pragma once

// What a file holds, as the readers understand it.

#include <optional>
#include <string>
#include <vector>

#include "data/power/measure.h"
#include "data/source.h"
#include "data/unsound.h"

namespace wattsplit::inline data {

struct Gap {
  Seconds start = 0;
  Seconds length = 0;
};

struct Spike {
  Seconds time = 0;
  double watts = 0;
};

struct ColumnReport {
  std::string header;  ///< Can be used in SourceColumn::headers.
  std::string unit;    ///< Such as "W", "kWh", "kVA" or "°C". Empty if it is not known.
  Measure kind = Measure::active;
  bool cumulative = false;
  std::optional<double> energy_kwh;  ///< Of power and energy only. A counter's includes what it gained during gaps.
  std::size_t readings = 0;          ///< Rows with a value.
  std::size_t missing = 0;           ///< Rows without one.
  std::size_t resets = 0;            ///< Of a counter.
  std::size_t spikes = 0;
  std::vector<Spike> first_spikes;  ///< Five at most.
  std::vector<Unsound> unsound;
};

struct Inspection {
  std::string format;                  ///< For people to read: "table", "Home Assistant", "NILMTK HDF5", ...
  std::optional<std::string> dialect;  ///< The provider whose convention was followed.
  std::size_t rows = 0;     ///< As the files have them, repeats included. If 0, the times below mean nothing.
  Seconds step = 0;         ///< The usual distance between readings; 0 if there is only one.
  Seconds first = 0;        ///< The start of the earliest reading.
  Seconds last = 0;         ///< That of the latest.
  bool stamps_end = false;  ///< The file stamps a reading with the end of its interval.
  /// Stretches without rows. Where each column has its own times, these and `step` are the first column's.
  std::size_t gaps = 0;
  Seconds gap_seconds = 0;
  std::vector<Gap> longest_gaps;       ///< Five at most, the longest first.
  std::vector<ColumnReport> columns;   ///< Those with numbers, in the file's order.
  std::vector<std::string> mains;      ///< The headers whose sum the other commands would take for it.
  std::optional<std::string> refusal;  ///< Why they would refuse it, or find none.
  std::vector<std::string> notes;
};

/// Reads every column of the source, whatever its `columns` say. `timezone` stands for the home's.
/// Throws InputError on bad input.
Inspection inspect(Source source, const std::optional<std::string>& timezone = {});

/// The headers that the source's columns could name. Reads only the top of a table with a column for each meter; one
/// with a row for each meter is skimmed for their names.
std::vector<std::string> list_headers(const Source& source);

/// True if each header of each of the source's columns is in its files, also by an appliance's name or with a "-".
bool has_columns(const Source& source);

}  // namespace wattsplit::inline data
