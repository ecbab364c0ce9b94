#pragma once

// Applying one model to a folder of homes, across threads and MPI ranks.

#include "home/predict/match_files.h"
#include "models/session.h"

namespace wattsplit::home {

struct HomesRequest {
  std::filesystem::path homes;  ///< Each file in it is a home, and so is each folder.
  std::filesystem::path out;
  PredictRequest each;  ///< Its files, such as the weather's, are added to every home's own.
  std::optional<double> price;
  bool summary_only = false;
};

struct HomesTally {
  std::size_t done = 0;
  std::size_t done_before = 0;  ///< By an earlier command, and left as they were.
  std::size_t failed = 0;
};

/// A home with bad input is reported and the rest go on. Only rank 0 gets the tally. Throws Interrupted, after the
/// homes under way are done, if the session is interrupted.
std::optional<HomesTally> predict_homes(const SavedModel& saved, const HomesRequest& request, const Session& session);

}  // namespace wattsplit::home
