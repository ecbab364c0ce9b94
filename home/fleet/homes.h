#pragma once

// Applying one model to a folder of homes.

#include "home/fleet/fleet.h"
#include "home/predict/match_files.h"

namespace wattsplit::home {

struct HomesRequest {
  std::filesystem::path homes;  ///< Each file in it is a home, and so is each folder.
  std::filesystem::path out;
  PredictRequest each;  ///< Its files, such as the weather's, are added to every home's own.
  std::optional<double> price;
  bool summary_only = false;
};

/// As work_through.
std::optional<HomesTally> predict_homes(const SavedModel& saved, const HomesRequest& request, const Session& session);

}  // namespace wattsplit::home
