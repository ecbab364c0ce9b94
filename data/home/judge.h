#pragma once

// The one judgement of a home's mains, for every command, for streams and for Python's frames. A stretch of it is
// sound; or it counts as missing, with a note; or the whole is refused, with what to do. docs/data.md has the rules.

#include <span>

#include "data/home/readings.h"

namespace wattsplit::inline data {

struct Judgement {
  std::optional<std::string> refusal;
  bool unit_in_doubt = false;    ///< That is the refusal's cause, so not even the energy is known.
  bool counts_coarsely = false;  ///< Whether or not the demands object to it.
  std::vector<Unsound> unsound;
  std::vector<std::string> notes;  ///< One for each of those.

  // Of a record that goes on:
  std::optional<Seconds> undecided_from;  ///< Readings to come may change the judgement of the time from here on.
  std::string suspicion;                  ///< The refusal that they may bear out, if any.
};

/// `mains` has a sum for each source that gives some of it, whose meters kept their histories. `step` is the grid's.
Judgement judge_mains(std::span<const MeterSum> mains, Seconds step, const Demands& demands);

/// For a mains that is derived from sub-meters, and so may well be idle or steady: only its unit is judged. Throws
/// InputError.
void judge_sum_of_loads(const Frame& frame, const Home& home);

/// Throws InputError if a sub-meter that states no unit seems to be in that of the mains, and not in W.
void judge_sub_meter(const MeterSum& load, const MeterSum& mains);

}  // namespace wattsplit::inline data
