#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "data/frame.h"
#include "data/time/holidays.h"

namespace wattsplit::inline data {

/// "calendar.month", "calendar.weekday" and so on.
std::vector<std::string> calendar_names();

/// Throws InputError, with the nearest name, if there is no such input.
std::size_t calendar_channel_count(std::string_view name);

/// An input's channels, [channel][row]. All lie in 0 .. 1, except the hour's sine and cosine. "calendar.holiday" throws
/// InputError if `holidays` is empty; the others ignore it.
std::vector<Column> calendar_channels(std::string_view name, const Grid& grid, const Zone& zone,
                                      const Holidays& holidays = {});

}  // namespace wattsplit::inline data
