#pragma once

#include <string>
#include <vector>

#include "data/time/time.h"

namespace wattsplit::inline data {

/// A region's public holidays, the user's own dates, or both.
struct Holidays {
  std::string region;  ///< An ISO 3166 country or subdivision, such as "US" or "CA-BC"; may be empty.
  std::vector<Day> dates;
};

std::vector<std::string> holiday_regions();

/// The holidays from `first` to `last`, both included, in order. Throws InputError if the region is unknown or if its
/// table does not cover those days.
std::vector<Day> holidays_between(const Holidays& holidays, Day first, Day last);

}  // namespace wattsplit::inline data
