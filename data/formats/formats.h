#pragma once

// Which format a source has, and what each format adds to the general table reader.

#include <memory>
#include <vector>

#include "data/table/table_file.h"

namespace wattsplit::inline data {

using Recordings = std::vector<std::shared_ptr<const Recording>>;

/// One for each of the source's files, or one for the house of a data set. Reads no more than it takes to know the
/// channels. Throws InputError on bad input.
Recordings open_recordings(const Source& source);

/// For files that cannot be read as one.
std::string_view advice_to_part(const Source& source);

// Each of these adjusts the file if it has the format, and says whether it has.

bool adapt_weather(TableFile& file);  ///< NOAA, Open-Meteo, NASA POWER, Environment Canada.
bool adapt_dataset(TableFile& file);  ///< AMPds2, REFIT, Dataport.

/// For any other table: follows its provider's dialect, if it has one, and the general rules. `top` is its first lines.
void adapt_meter_export(TableFile& file, std::string_view top);

// Formats without a header, from a file's first row. Null if it has another.

std::unique_ptr<TableFile> open_isd_lite(const Source& source, const std::vector<std::string_view>& row);
std::unique_ptr<TableFile> open_channel_file(const Source& source, const std::vector<std::string_view>& row);

/// For columns of numbers parted by spaces, with the time first. Its stamps are UTC.
std::unique_ptr<TableFile> open_headerless(Source source, std::vector<std::string> headers);

/// A house of UK-DALE or REDD. `labels` is its labels.dat, and `files` include those beside it.
std::unique_ptr<Recording> open_channel_folder(const Source& source, const std::filesystem::path& labels,
                                               const std::vector<std::filesystem::path>& files);

std::unique_ptr<Recording> open_nilmtk(const Source& source);

}  // namespace wattsplit::inline data
