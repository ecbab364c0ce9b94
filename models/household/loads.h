#pragma once

// The loads that the shipped models know, by the names that users see.

#include <array>
#include <cstddef>
#include <string_view>

namespace wattsplit::household {

/// Those up to `solar` show at any step, and the rest only by the minute.
enum Load : std::size_t {
  kHeating,
  kCooling,
  kWaterHeating,
  kEv,
  kSolar,
  kKettle,
  kFridge,
  kMicrowave,
  kWasher,
  kDishwasher,
  kDryer,
  kShower,
};

inline constexpr auto kLoadNames =
    std::to_array<std::string_view>({"heating", "cooling", "water_heating", "ev", "solar", "kettle", "fridge",
                                     "microwave", "washer", "dishwasher", "dryer", "shower"});
inline constexpr std::size_t kLoads = kLoadNames.size();

/// What the network of large loads tells, and of those the ones that use power.
inline constexpr std::array kLargeLoads = {kHeating, kCooling, kWaterHeating, kEv, kSolar};
inline constexpr std::array kLargeUsers = {kHeating, kCooling, kWaterHeating, kEv};
/// What the network of appliances tells. After them it has one more output, the sum of kLargeUsers, so that a heater
/// has a place to go and does not pass for a dishwasher.
inline constexpr std::array kAppliances = {kKettle, kFridge, kMicrowave, kWasher, kDishwasher, kDryer, kShower};

}  // namespace wattsplit::household
