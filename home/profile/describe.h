#pragma once

// A profile for people and for programs.

#include "home/profile/profile.h"
#include "report/page.h"
#include "support/json_fwd.h"

namespace wattsplit::home {

/// docs/profile.md has the keys.
Json profile_json(const Profile& profile);
std::string format_profile(const Profile& profile);
/// `title` names the meter.
report::Page profile_page(const Profile& profile, const std::string& title);

// What the text and the page share. A table's first row is its header.

std::string profile_span(const Profile& profile);
TextRows energy_rows(const Profile& profile);
TextRows wave_rows(const Profile& profile);
/// The verdict on heating and cooling, in a few sentences.
std::vector<std::string> thermal_sentences(const Profile& profile);

inline constexpr std::array<const char*, 7> kWeekdayNames = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};

}  // namespace wattsplit::home
