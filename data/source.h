#pragma once

// Plain descriptions of where a home's readings are and how to read them.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "data/time.h"
#include "data/units.h"

namespace wattsplit {

enum class Interpolation { linear, cubic };
enum class Quantity { power, weather };

/// How to read 01/02/03. Messages call this setting "date_order", with the values "dmy", "mdy" and "ymd".
enum class DateOrder { dmy, mdy, ymd };

/// How to read 1,234. Messages call this setting "decimal", with the values "." and ",".
enum class DecimalMark : char { point = '.', comma = ',' };

struct SourceColumn {
  std::string name;                  ///< Ours, such as "mains".
  std::vector<std::string> headers;  ///< The file's. Several are summed, and the sum is missing where any of them is.
  std::optional<double> missing;     ///< A value that means no reading, in the file's unit.
  Quantity quantity = Quantity::power;
};

/// One file. Whatever is left unset is taken from the file itself.
struct Source {
  std::filesystem::path file;
  std::optional<std::string> time;      ///< The time column's header; either one, if date and clock are two columns.
  std::optional<std::string> timezone;  ///< Of stamps that carry none. By default, the home's.
  std::optional<Unit> unit;             ///< Of the power columns. By default, what each header states, or else W.
  Interpolation interpolate = Interpolation::linear;  ///< Of the weather columns.
  std::optional<DateOrder> date_order;
  std::optional<DecimalMark> decimal;
  std::vector<SourceColumn> columns;
};

struct Home {
  std::optional<std::string> timezone;  ///< By default UTC, with a note if any stamp had to be read so.
  std::optional<Seconds> step;          ///< By default, the interval of "mains", or else of the first power column.
  std::optional<Day> from;              ///< By default, the day of the first power reading.
  std::optional<Day> to;                ///< Included. By default, the day of the last power reading.
  std::vector<Source> sources;          ///< Columns of one name in several sources are joined.
  std::vector<Day> exclude;             ///< Days whose power readings are blanked.
};

}  // namespace wattsplit
