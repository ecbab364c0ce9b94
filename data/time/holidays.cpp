#include "data/time/holidays.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "data/table/text.h"
#include "support/error.h"
#include "support/names.h"

namespace wattsplit::inline data {

/// The text of holidays.txt. tools/make_holidays.py writes it and explains the format.
std::string_view holiday_table();

namespace {

constexpr std::string_view kDigits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

struct Region {
  std::string name;
  int first_year = 0;
  int last_year = 0;
  std::string distances;
};

std::vector<Region> read_regions() {
  std::vector<Region> regions;
  std::istringstream table{std::string(holiday_table())};
  for (std::string line; std::getline(table, line);) {
    if (line.starts_with('#')) continue;
    Region& region = regions.emplace_back();
    std::istringstream(line) >> region.name >> region.first_year >> region.last_year >> region.distances;
  }
  return regions;
}

const Region& find_region(const std::vector<Region>& regions, std::string_view name) {
  const auto found = std::ranges::find(regions, lower_case(name), [](const Region& r) { return lower_case(r.name); });
  if (found != regions.end()) return *found;
  throw InputError(
      "no holidays are known for {}; the nearest region is \"{}\". Give an ISO 3166 code such as \"US\" or \"GB-ENG\", "
      "or a list of dates",
      in_quotes(name), nearest_name(name, holiday_regions()));
}

/// Adds the region's dates that `days` lacks, and removes those that it has.
void toggle_dates(const Region& region, std::set<Day>& days) {
  Day day = *day_of({region.first_year, 1, 1});
  for (const char digit : region.distances) {
    day += static_cast<Day>(digit == '-' ? kDigits.size() : kDigits.find(digit));
    if (digit != '-' && days.erase(day) == 0) days.insert(day);
  }
}

std::set<Day> public_holidays(std::string_view name, Day first, Day last) {
  const std::vector<Region> regions = read_regions();
  const Region& region = find_region(regions, name);
  if (date_of(first).year < region.first_year || date_of(last).year > region.last_year) {
    throw InputError(
        "the holidays of {} are known from {} to {}, but the data runs from {} to {}; give a list of dates",
        region.name, region.first_year, region.last_year, format_date(first), format_date(last));
  }
  std::set<Day> days;
  toggle_dates(region, days);
  const std::size_t hyphen = name.find('-');
  if (hyphen != std::string_view::npos) toggle_dates(find_region(regions, name.substr(0, hyphen)), days);
  return days;
}

}  // namespace

std::vector<std::string> holiday_regions() {
  std::vector<std::string> names;
  for (Region& region : read_regions()) names.push_back(std::move(region.name));
  return names;
}

std::vector<Day> holidays_between(const Holidays& holidays, Day first, Day last) {
  std::set<Day> days;
  if (!holidays.region.empty()) days = public_holidays(holidays.region, first, last);
  days.insert(holidays.dates.begin(), holidays.dates.end());
  std::erase_if(days, [&](Day day) { return day < first || day > last; });
  return {days.begin(), days.end()};
}

}  // namespace wattsplit::inline data
