#pragma once

// One pass over a source, shared by loading and inspection.

#include <optional>
#include <vector>

#include "data/formats/catalogue.h"
#include "data/inspect.h"
#include "data/power/meter.h"
#include "data/weather/gauge.h"

namespace wattsplit::inline data {

struct ChannelRequest {
  const Source* source = nullptr;  ///< Its settings apply to the channel. It must outlive the readings.
  std::size_t channel = 0;         ///< In the catalogue.
  Quantity quantity = Quantity::power;
  std::string name;  ///< Ours, if it has one.
  std::optional<double> missing;
  bool may_be_mains = false;  ///< Keep the history that judging it takes.
  bool unasked = false;       ///< Nobody named it, so text after empty first rows is no fault.
  bool totals_only = false;   ///< Count and sum, but keep no readings.
};

struct ReadOptions {
  Zone default_zone;
  std::optional<Seconds> step;  ///< The grid's, or a part of it, if that is known.
  bool find_gaps = false;
};

struct ChannelReadings {
  Channel channel;
  std::size_t rows = 0;
  std::size_t missing = 0;
  std::optional<Meter> meter;  ///< If it was read as power.
  std::optional<Gauge> gauge;  ///< Otherwise.

  std::size_t readings() const { return rows - missing; }
};

struct SourceReadings {
  std::vector<ChannelReadings> channels;  ///< For each request.
  Inspection summary;                     ///< Its rows, times and notes on the files as a whole.
  bool used_default_zone = false;
  std::vector<StampOffset> offsets;  ///< Those that the stamps state.
};

/// The requests' sources all stand for the same files, which are `catalogue`'s. Throws InputError on bad input.
SourceReadings read_source(const Catalogue& catalogue, const std::vector<ChannelRequest>& requests,
                           const ReadOptions& options);

/// For a source whose stamps had to be read in the default zone, where the user named none.
std::string note_on_utc(const Source& source);

/// One source's share of a power column: a sum of its meters.
struct MeterSum {
  struct Addend {
    Meter* meter = nullptr;
    float sign = 1;
  };
  const Source* source = nullptr;
  std::vector<Addend> addends;

  /// The file and the headers, to open a message.
  std::string place() const;
  /// The longest of the meters' own.
  Seconds interval() const;
};

}  // namespace wattsplit::inline data
