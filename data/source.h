#pragma once

// Plain descriptions of where a home's readings are and how to read them.

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/power/units.h"
#include "data/time/time.h"

namespace wattsplit::inline data {

class Recording;
struct MemoryTable;

/// Tables in memory, by the names that stand for them in place of a file's.
using MemoryTables = std::map<std::string, std::shared_ptr<const MemoryTable>>;

enum class Interpolation { linear, cubic };
enum class Quantity { power, weather };

/// How to read 01/02/03. Messages call this setting "date_order", with the values "dmy", "mdy" and "ymd".
enum class DateOrder { dmy, mdy, ymd };

/// How to read 1,234. Messages call this setting "decimal", with the values "." and ",".
enum class DecimalMark : char { point = '.', comma = ',' };

enum class Dataset { ukdale, redd, ampds2, refit, dataport, nilmtk };

/// Reads "ukdale", "redd", "ampds2", "refit", "dataport" or "nilmtk". Throws InputError on anything else.
Dataset parse_dataset(std::string_view text);
std::string_view dataset_name(Dataset dataset);

struct SourceColumn {
  std::string name;  ///< Ours, such as "mains".
  /// The file's, or in a data set "mains" and the names of appliances. Several are summed, and the sum is missing where
  /// any of them is. One with a "-" before it is subtracted.
  std::vector<std::string> headers;
  std::optional<double> missing;  ///< A value that means no reading, in the file's unit.
  Quantity quantity = Quantity::power;
};

/// Some lines of a stream.
struct Lines {
  std::string_view text;
  std::size_t first = 1;  ///< The first one's number.
};

/// One file, a run of like files, or one house of a data set. Whatever is left unset is taken from the files.
struct Source {
  /// May hold wildcards ("2024-*.csv") and lead into an archive ("export.zip/power.csv"). For a data set, its folder
  /// or archive.
  std::filesystem::path file;
  std::optional<std::string> time;      ///< The time column's header; either one, if date and clock are two columns.
  std::optional<std::string> timezone;  ///< Of stamps that carry none. By default, the home's.
  std::optional<Unit> unit;             ///< Of the power columns. By default, what each header states, or else W.
  Interpolation interpolate = Interpolation::linear;  ///< Of the weather columns.
  std::optional<DateOrder> date_order;
  std::optional<DecimalMark> decimal;
  std::vector<SourceColumn> columns;
  std::optional<Dataset> dataset;
  std::optional<int> house;         ///< Needed where the data set holds several.
  std::optional<bool> cumulative;   ///< Whether the energy columns are running totals. By default, as each one looks.
  std::optional<Seconds> max_gap;   ///< Readings further apart than this have a gap between them, which stays missing.
  std::optional<double> max_watts;  ///< Power beyond this, of either sign, is a spike and counts as missing.
  /// Readings this far apart are never spread over shorter steps. A stretch of them counts as missing.
  std::optional<Seconds> too_coarse;

  // Any of these is read in place of `file`, which then only opens the messages.
  std::optional<Lines> lines;
  std::shared_ptr<const Recording> opened;
  std::shared_ptr<const MemoryTable> memory;

  /// If `file` is the name of one of the tables, that is read in its place.
  void look_in(const MemoryTables& tables);
};

struct Home {
  std::optional<std::string> timezone;  ///< By default UTC, with a note if any stamp had to be read so.
  std::optional<Seconds> step;          ///< By default, the interval of "mains", or else of the first power column.
  std::optional<Day> from;              ///< By default, the day of the first power reading.
  std::optional<Day> to;                ///< Included. By default, the day of the last power reading.
  std::vector<Source> sources;          ///< Columns of one name in several sources are joined.
};

}  // namespace wattsplit::inline data
