#pragma once

#include <optional>
#include <span>
#include <vector>

#include "data/formats/catalogue.h"

namespace wattsplit::inline data {

/// Some channels' rows in memory, which can be read like their file as `Source::opened`.
class HeldRows : public Recording {
 public:
  /// Reads the source's columns now, so that what becomes of the file later does not matter. Throws InputError.
  HeldRows(const Source& source, const Zone& default_zone);

  std::size_t size() const;
  /// Nothing if there is no row.
  std::optional<Seconds> last_time() const;

  void read(std::span<const Wanted> wanted, const Zone& default_zone, RowBatches& batches, ReadLog& log) const override;

 protected:
  /// With no rows yet. It keeps the channels that the `columns` name or, if those leave it open, all that hold numbers.
  HeldRows(const Catalogue& catalogue, std::span<const SourceColumn> columns);

  Table& table_of(std::size_t index) { return tables[shares_times ? 0 : index]; }
  std::size_t column_of(std::size_t index) const { return shares_times ? index : 0; }

  std::vector<Wanted> kept;
  std::vector<std::size_t> kept_channels;  ///< For each that is kept.
  std::vector<Quantity> kept_quantities;   ///< Likewise.
  ReadLog read_log;
  Clashes clashes;
  /// In order of time, with no time twice. One for all that are kept or, in the long form, one for each.
  std::vector<Table> tables;
};

}  // namespace wattsplit::inline data
