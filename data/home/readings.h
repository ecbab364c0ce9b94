#pragma once

// One pass over a source, shared by loading and inspection.

#include <optional>
#include <vector>

#include "data/formats/catalogue.h"
#include "data/inspect.h"
#include "data/power/meter.h"

namespace wattsplit::inline data {

struct ChannelRequest {
  std::size_t channel = 0;  ///< In the catalogue.
  Quantity quantity = Quantity::power;
  std::optional<double> missing;
};

struct ReadOptions {
  Zone default_zone;
  std::optional<Seconds> step;
  bool totals_only = false;  ///< Count and sum, but keep no readings; take text in a doubtful channel for missing.
};

struct ChannelReadings {
  std::size_t rows = 0;
  std::size_t missing = 0;     ///< Counted for totals only.
  std::optional<Meter> meter;  ///< If it was read as power.
  Table weather;               ///< Otherwise: one column, without the missing readings.
};

struct SourceReadings {
  std::vector<ChannelReadings> channels;  ///< For each request.
  Inspection summary;                     ///< All but its format and columns.
  bool used_default_zone = false;
};

/// Throws InputError on bad input.
SourceReadings read_source(const Source& source, const Catalogue& catalogue,
                           const std::vector<ChannelRequest>& requests, const ReadOptions& options);

/// For a source whose stamps had to be read in the default zone, where the user named none.
std::string note_on_utc(const Source& source);

}  // namespace wattsplit::inline data
