#pragma once

// What the network of appliances finds in a record by the minute.

#include <deque>

#include "models/household/household_models.h"

namespace wattsplit::home {

class ApplianceEstimate {
 public:
  /// The output after household::kAppliances.
  static constexpr std::size_t kLargeLoadsSum = household::kAppliances.size();

  /// `use` is on the grid, whose step is a minute.
  ApplianceEstimate(const GatedModel& model, const Column& use, const Grid& grid, const Hardware& hardware);

  /// Supposing that the home has that appliance.
  float watts(std::size_t row, std::size_t output) const {
    return hours_[hour_of_[row / kMinutes * kOutputs + output]][row % kMinutes];
  }
  const household::Evidence& evidence(std::size_t output) const { return evidence_[output]; }

 private:
  static constexpr std::size_t kOutputs = kLargeLoadsSum + 1;

  static constexpr std::size_t kMinutes = 60;

  void set_watts(std::size_t row, std::size_t output, float watts);

  // Most appliances are off in most hours, and all those hours share the first entry.
  std::deque<std::array<uint16_t, kMinutes>> hours_{1};  ///< In whole watts.
  std::vector<uint32_t> hour_of_;                        ///< [hour of the record, output]
  std::array<household::Evidence, kOutputs> evidence_{};
};

}  // namespace wattsplit::home
