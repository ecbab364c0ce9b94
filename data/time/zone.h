#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/time/time.h"

namespace wattsplit::inline data {

/// The instants at which a zone's clocks show a given time. They are equal except where the clocks are put back.
struct ClockInstants {
  Seconds earlier = 0;
  Seconds later = 0;
  bool skipped = false;  ///< The clocks jumped over that time, so the instants mean nothing.
};

/// The offset that a stamp states, and its time.
struct StampOffset {
  Seconds time = 0;
  Seconds offset = 0;
};

/// A time zone. Offsets are seconds east of Greenwich. Copies are cheap and may be shared between threads.
class Zone {
 public:
  /// "UTC", an IANA name such as "America/Vancouver", or a fixed offset such as "-08:00". Throws InputError otherwise.
  explicit Zone(std::string name);
  Zone() : Zone("UTC") {}

  /// True of an IANA name.
  static bool exists(const std::string& name);

  /// Today's name for an old one such as "US/Eastern"; any other as it is.
  static std::string current_name(const std::string& name);

  /// The clock that a file's stamps show: each offset holds from its time on. It is UTC if they show no other. Its name
  /// lists the offsets, and it cannot tell `instants_of`.
  static Zone of_stamps(std::vector<StampOffset> offsets);

  const std::string& name() const { return name_; }
  bool is_of_stamps() const;

  Seconds offset_at(Seconds time) const;

  /// The offset of winter time: the smallest that the zone uses in the year of `time`. The zone database's own flag
  /// would not do, as it calls Dublin's summer time standard.
  Seconds standard_offset(Seconds time) const;

  /// `clock` is a local date and time, counted as if it were UTC.
  ClockInstants instants_of(Seconds clock) const;

 private:
  struct Rules;
  std::string name_;
  std::shared_ptr<const Rules> rules_;
};

/// "+05:30".
std::string format_offset(Seconds offset);

}  // namespace wattsplit::inline data
