#pragma once

// Makes the networks' estimates into loads that add up to the use at every step.

#include <bitset>

#include "home/breakdown/appliances.h"
#include "home/breakdown/steps.h"

namespace wattsplit::home {

/// The columns of a split: household::Load's, and then these two.
inline constexpr std::size_t kAlwaysOn = household::kLoads;
inline constexpr std::size_t kOther = kAlwaysOn + 1;
inline constexpr std::size_t kParts = kOther + 1;
std::string_view part_name(std::size_t part);

using LoadSet = std::bitset<household::kLoads>;

/// Whether a load shows in the readings, and what speaks for it.
struct Finding {
  bool shows = false;  ///< The step is fine enough, and the model is good enough at it.
  double chance = 0;
  household::Evidence evidence;

  /// A load that is less likely than not gets no energy, which stays in `other`.
  bool counts() const { return chance >= 0.5; }
};

class Splitter {
 public:
  /// Runs the networks. `frame` has "mains" and must outlive this. The user has said that the home is `without` some.
  Splitter(const Frame& frame, const household::HouseholdModels& models, const LoadSet& without,
           const Hardware& hardware);

  const Frame& frame() const { return *frame_; }
  const Finding& finding(household::Load load) const { return findings_[load]; }
  /// False if the readings are too coarse for any load.
  bool sees_loads() const { return !record_.days.empty(); }
  /// The file has a column for what the home makes, so that is no estimate.
  bool meters_solar() const { return meters_solar_; }
  /// The meter's power with any solar power that it hides. It is never below 0.
  const Column& use() const { return use_.empty() ? frame_->column("mains") : use_; }

  /// [steps of one of the grid's days, kParts], in watts, and NaN where there is no reading. All but solar sum to the
  /// use.
  StepMatrix split_day(std::size_t day) const;

  /// What the always-on load would be, as shares of what it is, if it were taken from a day's lowest hour, or from its
  /// lowest quarter.
  std::array<double, 2> always_on_range() const { return always_on_range_; }

 private:
  void find_large_loads(const household::HouseholdModels& models, const LoadSet& without, const Hardware& hardware);
  void restore_solar();
  void find_appliances(const household::HouseholdModels& models, const LoadSet& without, const Hardware& hardware);
  void find_always_on();
  Column large_series(std::size_t day, int series, bool smooth = false) const;
  StepMatrix named_loads(std::size_t day, float reserved) const;
  void place_large_loads(std::size_t day, const Column& room, StepMatrix& watts) const;

  const Frame* frame_;
  bool meters_solar_;
  household::DayRecord record_;
  std::vector<int> record_day_;  ///< For each of the grid's days, its place in the record, or −1.
  household::LargeLoadsEstimate large_;
  std::optional<ApplianceEstimate> appliances_;
  std::array<Finding, household::kLoads> findings_{};
  Column use_;        ///< Empty if it is the mains.
  Column solar_;      ///< Empty without any.
  Column always_on_;  ///< For each day.
  std::array<double, 2> always_on_range_{1, 1};
};

}  // namespace wattsplit::home
