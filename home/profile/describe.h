#pragma once

// A profile for people and for programs.

#include "home/breakdown/breakdown.h"
#include "home/profile/profile.h"
#include "report/page.h"
#include "support/json_fwd.h"

namespace wattsplit::home {

/// All that `profile` tells of one home.
struct HomeReport {
  /// `frame` must outlive it. Throws InputError if it has no reading.
  HomeReport(const Frame& frame, const household::HouseholdModels& models, const BreakdownOptions& options,
             const Hardware& hardware);

  Breakdown breakdown;
  Profile profile;  ///< Its notes take in the breakdown's.
  bool with_evidence;

  /// docs/profile.md has the keys.
  Json json() const;
  std::string text() const;
  /// `title` names the meter.
  report::Page page(const std::string& title) const;
};

// What the text and the page share. A table's first row is its header.

std::string profile_span(const Profile& profile);
/// For readings that are too coarse for a breakdown: the energy, and the heating and cooling of the fit.
TextRows energy_rows(const Profile& profile);
/// What passed the meter, if that is not simply what was used.
Names meter_sentences(const Profile& profile);
TextRows wave_rows(const Profile& profile);
/// The verdict on heating and cooling, in a few sentences.
std::vector<std::string> thermal_sentences(const Profile& profile);
/// Those of them that stand beside a breakdown, which has the amounts: none unless the fit has a term.
Names weather_sentences(const Profile& profile);

inline constexpr std::array<const char*, 7> kWeekdayNames = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};

}  // namespace wattsplit::home
