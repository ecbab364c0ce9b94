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

class Catalogue;
class Recording;
struct MemoryTable;

/// Tables in memory, by the names that stand for them in place of a file's.
using MemoryTables = std::map<std::string, std::shared_ptr<const MemoryTable>>;

enum class Interpolation { linear, cubic };
enum class Quantity { power, weather };

/// How to read 01/02/03.
enum class DateOrder { dmy, mdy, ymd };

/// Which end of its interval a reading is stamped with.
enum class Stamps { start, end };

/// How to read 1,234.
enum class DecimalMark : char { point = '.', comma = ',' };

/// How a message names a setting: as the key of a spec, or as the flag of a command.
enum class Wording { keys, flags };

enum class Dataset { ukdale, redd, ampds2, refit, dataport, nilmtk };

/// Reads "ukdale", "redd", "ampds2", "refit", "dataport" or "nilmtk". Throws InputError on anything else.
Dataset parse_dataset(std::string_view text);
std::string_view dataset_name(Dataset dataset);

struct SourceColumn {
  std::string name;  ///< Ours, such as "mains".
  /// The file's, or in a data set "mains" and the names of appliances. Several are summed, and the sum is missing where
  /// any of them is. One with a "-" before it is subtracted. A "mains" without any is found in the file.
  std::vector<std::string> headers;
  std::optional<double> missing;  ///< A value that means no reading, in the file's unit.
  Quantity quantity = Quantity::power;
  bool optional = false;  ///< Nobody asked for it, so it is left out if it has no reading.

  bool is_to_be_found() const { return headers.empty() && name == "mains"; }
};

/// Some lines of a stream.
struct Lines {
  std::string_view text;
  std::size_t first = 1;       ///< The first one's number.
  bool is_whole_file = false;  ///< No more will come, so they may be in any layout that a file may.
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
  std::optional<Stamps> stamps;     ///< Of the power columns. By default as the file shows, or else the start.
  /// From this day on the stamps show the home's wall clock, whatever they or `timezone` say, as REFIT's do.
  std::optional<Day> wall_clock_from;
  /// For a file beside the meter's, which the user's options are not meant for unless it is ambiguous itself.
  std::optional<DateOrder> date_order_in_doubt;
  std::optional<DecimalMark> decimal_in_doubt;

  Wording wording = Wording::keys;
  std::string zone_flag = "--timezone";  ///< The one that sets `timezone` for this source.

  // Any of these is read in place of `file`, which then only opens the messages.
  std::optional<Lines> lines;
  std::shared_ptr<const Recording> opened;
  std::shared_ptr<const MemoryTable> memory;

  /// What was learnt when the files were opened, if they have been.
  std::shared_ptr<const Catalogue> catalogue;

  /// That, or else it opens them. Throws InputError on bad input.
  std::shared_ptr<const Catalogue> open() const;

  // For messages, as the user would type them:
  /// "max_gap" in quotes, or --max-gap.
  std::string setting(std::string_view key) const;
  /// `set "unit" to kWh`, or `give --unit kWh`.
  std::string advice(std::string_view key, std::string_view value) const;
  /// `"columns": {"mains": "HEADER"}`, or `--column mains=HEADER`.
  std::string naming(std::string_view name, std::string_view header) const;

  /// If `file` is the name of one of the tables, that is read in its place.
  void look_in(const MemoryTables& tables);
};

/// How much of a home's record is at hand.
enum class Extent {
  whole,
  beginning,  ///< Of a stream. What cannot be judged yet is left undecided.
  continued,  ///< A later part of a stream whose beginning was accepted.
};

/// What the use that a mains is put to asks of it, beyond being sound.
struct Demands {
  Extent extent = Extent::whole;
  std::optional<double> usual_watts;  ///< A model's training home's. A mains that is far from it has another unit.
  double most_times_usual = 100;
  int coarse_steps = 0;      ///< Readings so many steps apart are never spread over those steps. 0 is no limit.
  bool fine_counts = false;  ///< A counter must move in steps that are small enough to show a load.
  bool any_meter = false;    ///< It may not be a whole home's, so a refusal is only noted, unless it is of the unit.
};

struct Home {
  /// By default, the clock that the meter's stamps show by their offsets; or else UTC, with a note if any stamp had to
  /// be read so.
  std::optional<std::string> timezone;
  std::optional<Seconds> step;         ///< By default, the interval of "mains", or else of the first power column.
  std::optional<Day> from;             ///< By default, the day of the first power reading.
  std::optional<Day> to;               ///< Included. By default, the day of the last power reading.
  std::vector<Source> sources;         ///< Columns of one name in several sources are joined.
  std::optional<Seconds> finest_step;  ///< The default step is no shorter than this.
  std::string mains = "mains";         ///< The column that is judged as the mains.
  Demands demands;
  bool follows_stamps = true;  ///< False keeps a home without a `timezone` on UTC, whatever its stamps show.
  /// If the mains has to be found, the exports beside it are taken off it, and the production is kept as a column.
  bool uses_outflows = false;
};

}  // namespace wattsplit::inline data
