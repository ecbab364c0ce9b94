#include "data/time/zone.h"

#include <cctz/time_zone.h>

#include <algorithm>
#include <array>
#include <set>

#include "data/table/stamps.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

using Instant = cctz::time_point<cctz::seconds>;

/// cctz would take any other name for the path of a file.
bool looks_like_iana_name(std::string_view name) {
  return !name.empty() && is_letter(name[0]) && name.find_first_of(".:") == std::string_view::npos;
}

}  // namespace

struct Zone::Rules {
  cctz::time_zone zone;
  std::vector<StampOffset> changes;  ///< In its place, if there are any.
};

namespace {

/// Many systems no longer have the old names, which NILMTK's files still use.
constexpr auto kOldNames =
    std::to_array<std::pair<std::string_view, const char*>>({{"US/Eastern", "America/New_York"},
                                                             {"US/Central", "America/Chicago"},
                                                             {"US/Mountain", "America/Denver"},
                                                             {"US/Pacific", "America/Los_Angeles"},
                                                             {"US/Arizona", "America/Phoenix"},
                                                             {"US/Alaska", "America/Anchorage"},
                                                             {"US/Hawaii", "Pacific/Honolulu"},
                                                             {"Canada/Eastern", "America/Toronto"},
                                                             {"Canada/Pacific", "America/Vancouver"},
                                                             {"Asia/Calcutta", "Asia/Kolkata"},
                                                             {"Europe/Kiev", "Europe/Kyiv"}});

bool load_zone(const std::string& name, cctz::time_zone& zone) {
  return looks_like_iana_name(name) && cctz::load_time_zone(Zone::current_name(name), &zone);
}

}  // namespace

std::string Zone::current_name(const std::string& name) {
  const auto old = std::ranges::find(kOldNames, name, [](const auto& entry) { return entry.first; });
  return old == kOldNames.end() ? name : old->second;
}

bool Zone::exists(const std::string& name) {
  cctz::time_zone zone;
  return load_zone(name, zone);
}

Zone::Zone(std::string name) : name_(std::move(name)) {
  cctz::time_zone zone;
  if (const std::optional<Seconds> offset = parse_utc_offset(name_)) {
    zone = cctz::fixed_time_zone(cctz::seconds(*offset));
  } else if (!load_zone(name_, zone)) {
    throw InputError("unknown time zone {}; give an IANA name such as Europe/London, an offset such as -08:00, or UTC",
                     in_quotes(name_));
  }
  rules_ = std::make_shared<const Rules>(Rules{zone});
}

std::string format_offset(Seconds offset) {
  return fmt::format("{}{:02}:{:02}", offset < 0 ? '-' : '+', std::abs(offset) / kHour,
                     std::abs(offset) % kHour / kMinute);
}

Zone Zone::of_stamps(std::vector<StampOffset> offsets) {
  Zone zone;
  std::set<Seconds> distinct;
  for (const StampOffset& stamp : offsets) distinct.insert(stamp.offset);
  if (distinct.empty() || distinct == std::set<Seconds>{0}) return zone;
  zone.name_.clear();
  for (const Seconds offset : distinct) zone.name_.append(zone.name_.empty() ? "" : "/").append(format_offset(offset));
  std::ranges::sort(offsets, {}, &StampOffset::time);
  offsets.erase(std::ranges::unique(offsets, {}, &StampOffset::offset).begin(), offsets.end());
  zone.rules_ = std::make_shared<const Rules>(Rules{.changes = std::move(offsets)});
  return zone;
}

bool Zone::is_of_stamps() const { return !rules_->changes.empty(); }

Seconds Zone::offset_at(Seconds time) const {
  if (!is_of_stamps()) return rules_->zone.lookup(Instant(cctz::seconds(time))).offset;
  return std::ranges::upper_bound(rules_->changes.begin() + 1, rules_->changes.end(), time, {}, &StampOffset::time)[-1]
      .offset;
}

Seconds Zone::standard_offset(Seconds time) const {
  if (is_of_stamps()) return std::ranges::min(rules_->changes, {}, &StampOffset::offset).offset;
  const int year = date_of(floor_div(time, kDay)).year;
  Seconds smallest = kDay;
  for (int month = 1; month <= 12; ++month) smallest = std::min(smallest, offset_at(*day_of({year, month, 15}) * kDay));
  return smallest;
}

ClockInstants Zone::instants_of(Seconds clock) const {
  const auto found = rules_->zone.lookup(cctz::civil_second() + clock);
  return {found.pre.time_since_epoch().count(), found.post.time_since_epoch().count(),
          found.kind == cctz::time_zone::civil_lookup::SKIPPED};
}

}  // namespace wattsplit::inline data
