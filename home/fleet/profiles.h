#pragma once

// A breakdown for each of many homes.

#include "home/breakdown/breakdown.h"
#include "home/fleet/fleet.h"
#include "home/profile/read.h"

namespace wattsplit::home {

struct ProfilesRequest {
  /// A folder with a file or a folder for each home; or else `each.meter` is one table, with this column of `id`s.
  std::filesystem::path homes;
  std::string id;
  std::filesystem::path out;
  ProfileFiles each;  ///< How to read a home, and any weather for all of them.
  Json settings;      ///< The same as the user gave them, to tell whether a folder holds this work.
  BreakdownOptions options;
  bool with_steps = false;
};

/// As work_through. docs/profile.md has the summary's columns.
std::optional<HomesTally> profile_homes(const household::HouseholdModels& models, const ProfilesRequest& request,
                                        const Session& session);

}  // namespace wattsplit::home
