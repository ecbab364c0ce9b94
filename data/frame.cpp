#include "data/frame.h"

#include "support/error.h"
#include "support/names.h"

namespace wattsplit::inline data {

Grid make_grid(Seconds step, Seconds utc_offset, Day first, Day last) {
  if (step <= 0 || kDay % step != 0) {
    throw InputError("a step of {} does not divide a day; use one such as 30s, 1min, 15min or 1h",
                     format_duration(step));
  }
  if (last < first) {
    throw InputError("there are no days from {} to {}; check \"from\" and \"to\"", format_date(first),
                     format_date(last));
  }
  const Grid grid{step, utc_offset, first, static_cast<std::size_t>(last - first + 1)};
  if (last - first >= kMaxGridDays || grid.rows() > kMaxGridRows) {
    throw InputError(
        "{} to {} in steps of {} is past the limit of {} days or {} steps; look for a stray date, or read a shorter "
        "record",
        format_date(first), format_date(last), format_duration(step), kMaxGridDays, kMaxGridRows);
  }
  return grid;
}

const Column& Frame::column(std::string_view name) const {
  if (const auto found = columns.find(name); found != columns.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const auto& entry : columns) names.push_back(entry.first);
  throw InputError("no source gives a column \"{}\"; the nearest is \"{}\"", name, nearest_name(name, names));
}

}  // namespace wattsplit::inline data
