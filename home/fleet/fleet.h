#pragma once

// Doing one thing to many homes, across threads and MPI ranks, in a folder that the same command resumes.

#include "home/fleet/homes_folder.h"
#include "models/session.h"

namespace wattsplit::home {

struct FleetWork {
  std::filesystem::path out;
  Json identity;            ///< All that the results depend on, but for each home's own readings.
  bool with_steps = false;  ///< Each home gets a file with its estimates step by step.

  /// A job for each home. It has "home" and "stamp", which changes when the readings do, and whatever else `work`
  /// needs; or else "error". Only rank 0 calls this, once it holds the folder.
  std::function<std::vector<Json>()> list;
  /// Gives an object with the home's results. `steps` is null unless they are wanted. Throws InputError on bad input.
  std::function<Json(const Json& job, Device& device, AtomicFile* steps)> work;
  SummaryForm summary;
};

struct HomesTally {
  std::size_t done = 0;
  std::size_t done_before = 0;  ///< By an earlier command, and left as they were.
  std::size_t failed = 0;
};

/// A home with bad input is reported and the rest go on. Only rank 0 gets the tally. Throws Interrupted, after the
/// homes under way are done, if the session is interrupted.
std::optional<HomesTally> work_through(const FleetWork& fleet, const Session& session);

}  // namespace wattsplit::home
